"""What each operating system needs for a write to be safe and to keep all that a file has."""

import errno
import os
import shutil
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TypeVar

T = TypeVar("T")

NO_REPLACE, EXCHANGE, _AT_CWD = 1, 2, -100  # renameat2(2)
_COPYFILE_ACL_AND_XATTR = 1 | 4  # macOS's copyfile(3)
_JUNCTION = 0xA0000003  # Windows' IO_REPARSE_TAG_MOUNT_POINT
_DACL = 4  # Windows' DACL_SECURITY_INFORMATION
_APPEND_DATA, _SHARE_READ_DELETE, _OPEN_ALWAYS = 0x100084, 5, 4  # CreateFile; the first allows a stat too
_SECONDS_BEFORE_1970 = 11_644_473_600
_PAUSE = 0.01  # seconds


def is_link(path: str) -> bool:
    """A symlink, or a Windows junction, which Python takes for a plain folder."""
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return False
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION


def changed_at(path: str, status: os.stat_result) -> float:
    """When a file was last written or renamed. On Windows, Python's ctime is when it was made."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        times = (ctypes.c_int64 * 5)()  # FILE_BASIC_INFO: tenths of a microsecond since 1601
        with suppress(OSError), open(path, "rb") as file:
            handle = msvcrt.get_osfhandle(file.fileno())
            if ctypes.windll.kernel32.GetFileInformationByHandleEx(handle, 0, times, ctypes.sizeof(times)):
                return float(times[3] / 1e7 - _SECONDS_BEFORE_1970)
    return status.st_ctime


def flush(descriptor: int) -> None:
    """Put a file's bytes on the disk before whatever is done next."""
    if sys.platform == "darwin":  # its fsync leaves the drive free to store the rename first
        import fcntl

        with suppress(OSError):  # network and FAT volumes refuse
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def start_flush(descriptor: int) -> None:
    """Have the disk begin on a file's bytes now, so that `flush` waits less. Linux takes this hint so."""
    if sys.platform == "linux":
        os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)


def copy_attributes(source: str, target: str) -> None:
    """The mode, the times, the access list and the extended attributes, such as Finder's tags."""
    if sys.platform == "darwin":
        import ctypes

        ctypes.CDLL(None).copyfile(os.fsencode(source), os.fsencode(target), None, _COPYFILE_ACL_AND_XATTR)
    elif sys.platform == "win32":
        import ctypes

        security, size = ctypes.windll.advapi32, ctypes.c_ulong()
        access_list = ctypes.create_string_buffer(2**17)  # twice the most that Windows allows
        if security.GetFileSecurityW(source, _DACL, access_list, len(access_list), ctypes.byref(size)):
            security.SetFileSecurityW(target, _DACL, access_list)
    shutil.copystat(source, target)


def patiently(change: Callable[..., T], *paths: str, tries: int = 20) -> T:
    """Rename, delete or open. Windows refuses while a file is in use, and a virus scanner soon lets go."""
    if sys.platform != "win32":
        return change(*paths)
    for _ in range(tries):
        with suppress(PermissionError):
            return change(*paths)
        time.sleep(_PAUSE)
    try:
        return change(*paths)
    except PermissionError:
        raise PermissionError(errno.EACCES, "another program has it open, or it is read-only") from None


def appender(path: str, flags: int, mode: int) -> int:
    """An `opener` for a file that several processes append to, and that may be renamed meanwhile.

    On Windows an append may seek and then write, over another's line. So a second writer is refused there.
    """
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        create = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
        if (handle := create(path, _APPEND_DATA, _SHARE_READ_DELETE, None, _OPEN_ALWAYS, 0, None)) == -1:
            raise ctypes.WinError(ctypes.get_last_error())
        return msvcrt.open_osfhandle(handle, os.O_NOINHERIT)
    return os.open(path, flags | os.O_NOFOLLOW, mode)


def rename_with(flag: int, source: str, target: str) -> bool:
    """Linux can refuse to overwrite, or swap two files, in one step. False where the system cannot."""
    code = _renameat2()(os.fsencode(source), os.fsencode(target), flag)
    if code and code not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
        raise OSError(code, os.strerror(code), target)
    return not code


@cache
def _renameat2() -> Callable[[bytes, bytes, int], int]:
    import ctypes

    call = getattr(ctypes.CDLL(None, use_errno=True), "renameat2", None) if sys.platform == "linux" else None
    if call is None:
        return lambda source, target, flag: errno.ENOSYS
    return lambda source, target, flag: (
        ctypes.get_errno() if call(_AT_CWD, source, _AT_CWD, target, flag) else 0
    )
