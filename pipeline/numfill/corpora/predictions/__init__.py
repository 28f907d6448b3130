"""Any system's answers: reading the file, finding their column, and matching them to gold rows."""
