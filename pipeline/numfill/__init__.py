"""Fill the blanked number in a news headline."""
