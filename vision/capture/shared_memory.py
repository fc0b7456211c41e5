"""Lets mss grab through shared memory on every build of Python for Linux."""

import ctypes
import os
import sys

MFD_CLOEXEC = 1


def enable_shared_memory() -> None:
    """Builds for an old glibc lack `os.memfd_create`, and mss then silently grabs far slower."""
    if sys.platform == "linux" and not hasattr(os, "memfd_create"):
        vars(os).update(memfd_create=_memfd_create, MFD_CLOEXEC=MFD_CLOEXEC)


def _memfd_create(name: str, flags: int = MFD_CLOEXEC) -> int:
    descriptor: int = ctypes.CDLL(None, use_errno=True).memfd_create(os.fsencode(name), flags)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor
