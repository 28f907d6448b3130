"""Make the C allocator keep the memory that one pass frees, for the next pass to use."""

import ctypes
import platform

from numfill.process_setup import process_is_claimed

# These are the numbers of `mallopt`'s options in glibc's malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_MAX = -4


def keep_freed_memory() -> None:
    """By default, glibc returns large blocks to the system, and each pass faults them in again.

    `mallopt` cannot be undone, so nothing is changed in a program that uses numfill as a library.
    """
    if process_is_claimed() and platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)  # Take large blocks from the heap too, not from `mmap`.
        libc.mallopt(_M_TRIM_THRESHOLD, -1)  # Never shrink the heap.
