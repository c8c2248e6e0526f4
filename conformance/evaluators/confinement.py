"""Keeps what an evaluator writes or deletes from the user's files. It is no defence against hostile code.

The kernel refuses every change outside a scratch folder: through Landlock on Linux, and Seatbelt on macOS.
Neither needs privileges, and both hold for the child's own children. So that an ordinary evaluator can still
save its files, it runs in a disposable copy of its folder.
"""

import ctypes
import errno
import os
import shutil
import stat
import struct
import subprocess
import sys
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import Any

from mpii_ref import InputError

SWITCH = "MPII_UNCONFINED"
_REFUSALS = (os.strerror(errno.EACCES), os.strerror(errno.EPERM), os.strerror(errno.EXDEV), "EACCES", "EPERM")
_COPIED_ENTRIES, _COPIED_BYTES, _LARGEST_COPY = 1000, 32 << 20, 8 << 20
"""Enough for the code and the results of a project, and little enough to be copied in a tenth of a second."""
_SEATBELT = """(version 1) (allow default) (deny file-write*)
    (allow file-write* (subpath "/dev") (subpath (param "S")))"""

# From Linux's headers. These system calls have the same numbers on every current processor.
_CREATE_RULES, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH, _NO_NEW_PRIVILEGES = 1, 1, 38
_WRITE, _REMOVE_AND_MAKE, _MOVE, _TRUNCATE = 0x2, 0x1FF0, 0x2000, 0x4000


def is_switched_off() -> bool:
    return os.environ.get(SWITCH) == "1"


def can_confine() -> bool:
    return _landlock_version() > 0 if sys.platform == "linux" else bool(shutil.which("sandbox-exec"))


def require_confinement() -> None:
    if os.name != "posix":
        raise InputError(
            "evaluators run in a child process, which needs Linux or macOS. On Windows, use WSL."
        )
    if not (is_switched_off() or can_confine()):
        raise InputError(
            "this system cannot keep an evaluator's writes from your files, so it is not run. "
            f"That needs macOS, or Linux 5.13 with Landlock. To run it all the same, set {SWITCH}=1."
        )


def advice_on(failure: str) -> str:
    """Empty unless the failure may be ours. In another language, its text is all that shows a refusal."""
    if is_switched_off() or not any(each in failure for each in _REFUSALS):
        return ""
    return (
        "\nAn evaluator may change only a copy of its folder, and its TMPDIR. "
        f"Let it write there, or set {SWITCH}=1 to let it change your files."
    )


def start_confined(command: Sequence[str], scratch: Path, **options: Any) -> "subprocess.Popen[Any]":
    """As `subprocess.Popen`, for a process that can change nothing outside `scratch`."""
    require_confinement()
    if is_switched_off():
        return subprocess.Popen(command, **options)
    if sys.platform != "linux":
        return subprocess.Popen(
            ["sandbox-exec", "-D", f"S={scratch.resolve()}", "-p", _SEATBELT, *command], **options
        )
    with _landlock_rules(scratch) as rules:

        def restrict() -> None:
            _call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
            _call("syscall", _RESTRICT_SELF, rules.fileno(), 0)

        return subprocess.Popen(command, preexec_fn=restrict, **options)


def _call(function: str, *arguments: int | bytes | None) -> int:
    values = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    result: int = getattr(ctypes.CDLL(None, use_errno=True), function)(*values)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _landlock_version() -> int:
    with suppress(OSError):
        return _call("syscall", _CREATE_RULES, None, 0, _ASK_VERSION)
    return 0


def _landlock_rules(scratch: Path) -> FileIO:
    version = _landlock_version()
    changes = _WRITE | _REMOVE_AND_MAKE | (_MOVE if version >= 2 else 0) | (_TRUNCATE if version >= 3 else 0)
    devices = [each for each in Path("/dev").iterdir() if stat.S_ISCHR(each.lstat().st_mode)]
    allowed = {scratch: changes, **dict.fromkeys([*devices, *Path("/dev").glob("pts")], _WRITE)}
    if (shared := Path("/dev/shm")).is_dir() and not Path.cwd().is_relative_to(shared):
        allowed[shared] = changes  # Python's multiprocessing keeps its locks there.
    rules = FileIO(_call("syscall", _CREATE_RULES, struct.pack("Q", changes), 8, 0))
    for path, rights in allowed.items():
        handle = os.open(path, os.O_PATH)
        _call("syscall", _ADD_RULE, rules.fileno(), _PATH_BENEATH, struct.pack("=Qi", rights, handle), 0)
        os.close(handle)
    return rules


class Mirror:
    """The file system once more, under `top`. It holds copies of some folders, and links to all the rest."""

    def __init__(self, top: Path, copied: Sequence[Path]) -> None:
        self.top = top
        for folder in (Path.cwd(), *copied):
            for each in (*reversed(folder.parents), folder):
                self._open(each)
        for folder in dict.fromkeys(copied):
            self._copy(folder)

    def path_of(self, real: Path) -> Path:
        return self.top / real.relative_to("/")

    def _open(self, folder: Path) -> None:
        """Replace the link to the folder by a folder of links."""
        mirrored = self.path_of(folder)
        if mirrored.is_symlink() or not mirrored.exists():
            mirrored.unlink(missing_ok=True)
            mirrored.mkdir()
            for entry in _entries(folder):
                os.symlink(entry.path, f"{mirrored}/{entry.name}")  # noqa: PTH211  (A Path costs as much again.)

    def _copy(self, start: Path) -> None:
        """Upper folders first, as far as the limits allow. A write to what stays a link is refused."""
        folders, entries_left, bytes_left = deque([start]), _COPIED_ENTRIES, _COPIED_BYTES
        while folders and entries_left > 0:
            folder = folders.popleft()
            entries = _entries(folder)
            if len(entries) > _COPIED_ENTRIES and folder != start:
                continue  # A data set.
            self._open(folder)
            entries_left -= len(entries)
            for entry in entries[:_COPIED_ENTRIES]:
                path = Path(entry.path)
                if entry.is_dir(follow_symlinks=False):
                    is_own = not entry.name.startswith((".", "__pycache__", "node_modules"))
                    folders += [path] if is_own and path != self.top.parent else []
                elif entry.is_file(follow_symlinks=False):
                    bytes_left -= self._copy_file(path, min(bytes_left, _LARGEST_COPY))

    def _copy_file(self, path: Path, limit: int) -> int:
        """The bytes that it took."""
        with suppress(OSError):  # It is unreadable, or gone.
            if (size := path.stat().st_size) <= limit and self.path_of(path).is_symlink():
                Path(shutil.copy2(path, self.top.with_name("copying"))).replace(self.path_of(path))
                return size
        return 0


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        return sorted(entries, key=lambda each: each.name)
    return []
