"""Leads a scorer's writes into a scratch folder. This is good manners, and no sandbox."""

import builtins
import io
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any, Callable, Optional, Sequence

_open, _stat, _mkdir = io.open, os.stat, os.mkdir
_WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT


class Scratch:
    """A mirror of the file system that starts empty. Reads fall through to the real one."""

    def __init__(self, root: Path, script_folder: Path) -> None:
        self._temporary = os.path.realpath(tempfile.gettempdir()) + os.sep
        self._mirror = os.path.realpath(tempfile.mkdtemp())
        self._root, self._script_folder = root, script_folder
        self._is_dirty = True
        self.clear()

    def mirrored(self, path: Any) -> Path:
        absolute = os.path.abspath(os.fsdecode(path))  # noqa: PTH100
        return Path(absolute if absolute.startswith((self._temporary, "/dev/")) else self._mirror + absolute)

    def clear(self) -> None:
        """Forget what the last call wrote, which might be a cache of its labels."""
        if self._is_dirty:
            shutil.rmtree(self._mirror, ignore_errors=True)
            _make_folders(self.mirrored(self._script_folder))
        self._is_dirty = False
        os.chdir(str(self.mirrored(self._root)))

    def for_writing(self, path: Any) -> str:
        self._is_dirty = True
        _make_folders(self.mirrored(path).parent)
        return str(self.mirrored(path))

    def written(self, path: Any) -> Optional[str]:
        return str(self.mirrored(path)) if _exists(self.mirrored(path)) else None

    def for_reading(self, path: Any) -> Any:
        mirrored = str(self.mirrored(path))
        real = mirrored[len(self._mirror) :] if mirrored.startswith(self._mirror) else mirrored
        beside_script = self._script_folder / os.fsdecode(path)
        return next((str(each) for each in (real, beside_script) if _exists(each)), path)

    def reports(self) -> Sequence[Path]:
        """The text files that the last call wrote."""
        files = sorted(Path(self._mirror).rglob("*")) if self._is_dirty else []
        return [
            each
            for each in files
            if each.suffix in (".txt", ".log", ".csv", ".tsv", ".json") and each.is_file()
        ]

    def redirect(self, labels: Callable[[str], Any]) -> None:
        """`labels` gives an open file for a path that we answer ourselves, and otherwise None."""

        def open_file(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
            if not isinstance(file, int):
                if set(mode) & set("wax+"):
                    file = self.for_writing(file)
                else:
                    fed = None if self.written(file) else labels(os.fsdecode(file))
                    if fed is not None:
                        return fed
                    file = self.written(file) or self.for_reading(file)
            return _open(file, mode, *arguments, **options)

        def open_descriptor(path: Any, flags: int, *rest: Any, call: Any = os.open, **options: Any) -> Any:
            return call(self.for_writing(path) if flags & _WRITES else path, flags, *rest, **options)

        def stat(path: Any, **options: Any) -> Any:
            if isinstance(path, int) or options.get("dir_fd") is not None:
                return _stat(path, **options)
            found = self.written(path) or self.for_reading(path)
            is_ours = not _exists(found) and labels(os.fsdecode(path)) is not None
            return _stat(__file__ if is_ours else found, **options)

        vars(builtins)["open"] = vars(io)["open"] = open_file
        vars(os).update(open=open_descriptor, stat=stat)
        for name in ("mkdir", "remove", "unlink", "rmdir", "chmod", "utime", "truncate", "chdir"):
            setattr(os, name, self._redirected(getattr(os, name), 1))
        for name in ("rename", "replace", "link", "symlink"):
            setattr(os, name, self._redirected(getattr(os, name), 2))
        shutil.rmtree = self._redirected(shutil.rmtree, 1)  # type: ignore[assignment]

    def _redirected(self, function: Callable[..., Any], count: int) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            if isinstance(arguments[0], int) or options.get("dir_fd") is not None:
                return function(*arguments, **options)
            paths = [self.for_writing(each) for each in arguments[:count]]
            if function.__name__ != "mkdir" and not _exists(paths[0]):
                # It is about a real file or folder, so it gets an empty one in its place.
                is_folder = function.__name__ in ("chdir", "rmdir", "rmtree")
                _mkdir(paths[0]) if is_folder else _open(paths[0], "w").close()
            return function(*paths, *arguments[count:], **options)

        return call


def _exists(path: Any) -> bool:
    try:
        _stat(str(path))
    except (OSError, ValueError):
        return False
    return True


def _make_folders(folder: Path) -> None:
    for each in reversed([folder, *folder.parents]):
        if not _exists(each):
            _mkdir(str(each))
