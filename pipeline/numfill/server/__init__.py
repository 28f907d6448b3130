"""The HTTP API and its page, over `Filler`."""
