"""The one error that numfill raises on purpose."""


class NumfillError(Exception):
    """Bad input or settings, or a fault that the user can mend. The message says how."""
