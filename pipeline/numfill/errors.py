"""The exceptions that numfill raises on purpose, and how to recognise a full disk."""

# The exit code after `Paused`. It is EX_TEMPFAIL of sysexits.h, which means "try again later".
PAUSED_EXIT = 75
FULL_DISK_ADVICE = "the disk is full. Finished work is kept: free some space and run it again."


class NumfillError(Exception):
    """Bad input or settings, or a fault that the user can mend. The message says how."""


class Paused(Exception):
    """Work was asked to stop, and has saved all that it needs to continue."""


class HandedOver(Exception):
    """A job has done its part of a stage, and the next job finishes it. This is a success."""


# safetensors and torch do not raise OSError for a failed write, so only the message identifies it.
_FULL_DISK_MESSAGES = ("No space left", "quota exceeded", "file write failed", "unexpected pos")


def root_cause(error: BaseException) -> BaseException:
    return root_cause(error.__cause__) if error.__cause__ else error


def is_full_disk(error: BaseException | None) -> bool:
    """Whether the error, or any error that led to it, is a failed write to a full disk."""
    while error is not None:
        if any(message in str(error) for message in _FULL_DISK_MESSAGES):
            return True
        error = error.__cause__ or error.__context__
    return False
