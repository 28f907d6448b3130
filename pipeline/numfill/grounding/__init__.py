"""The numbers that an article supports, and choosing among them."""
