"""What numfill raises on purpose."""

PAUSED_EXIT = 75  # EX_TEMPFAIL
FULL_DISK_ADVICE = "the disk is full. Finished work is kept: free some space and run it again."


class NumfillError(Exception):
    """Bad input or settings, or a fault that the user can mend. The message says how."""


class Paused(Exception):
    """Work was asked to stop, and has saved all that it needs to continue."""


# safetensors and torch report a failed write as an error of their own, with only its text to go by.
_FULL_DISK = ("No space left", "quota exceeded", "file write failed", "unexpected pos")


def is_full_disk(error: BaseException | None) -> bool:
    while error is not None:
        if any(sign in str(error) for sign in _FULL_DISK):
            return True
        error = error.__cause__ or error.__context__
    return False
