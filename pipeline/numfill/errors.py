"""What numfill raises on purpose."""

PAUSED_EXIT = 75  # EX_TEMPFAIL


class NumfillError(Exception):
    """Bad input or settings, or a fault that the user can mend. The message says how."""


class Paused(Exception):
    """Work was asked to stop, and has saved all that it needs to continue."""
