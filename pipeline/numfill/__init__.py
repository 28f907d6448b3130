"""Fill the blanked number in a news headline."""

__version__ = "0.1.0"
