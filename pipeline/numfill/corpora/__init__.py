"""Typed records, and reading, writing and fetching their files."""
