"""The hooks by which the observer sees a run: its calls, the files that it opens, and what it prints.

`id()` and `frame.f_code` each call the audit hook, so the busy paths avoid them.
"""

import os
import re
import sys
import threading
from importlib.machinery import PathFinder

from .calls import Call, Function
from .journal import Journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any

_OURS = os.path.dirname(os.path.abspath(__file__))
_STANDARD = os.path.dirname(os.__file__)
_INSTALLED = re.compile(r"[/\\](?:site|dist)-packages[/\\](.*)")
_POSE_LIBRARY = re.compile(r"^(mm|\w*_)?pose|mpii|pck|keypoint")
# h5py opens files in compiled code, and before Python 3.8 no hook sees any file being opened.
_OPENING_MODULE = re.compile(r"(h5py._hl.files|npyio(_impl)?|matlab._?mio|json.__init__)\.py$")
_OPENING = ("make_fid", "load", "loadtxt", "loadmat", "save", "savez", "savemat", "dump")
_LOADER_WORKER = os.path.join("torch", "utils", "data", "_utils", "worker.py")
_DATA = re.compile(r"\.(mat|h5|hdf5|np[yz]|jsonl?|gz|[ct]sv|txt|log|out|md|tex|ya?ml)$", re.IGNORECASE)
_DECIMAL = re.compile(r"\d\.\d")
_LARGE_PACKAGES = ("numpy", "scipy", "pandas", "matplotlib", "h5py", "cv2", "torch", "torchvision")
_MONITOR = 4  # A tool id that Python has not given to debuggers, coverage or profilers.


class Observer:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._libraries: set[str] = set()
        self._functions: dict[tuple[str, int, str], Function] = {}
        self._calls: dict[FrameType, Call] = {}
        self._files: set[tuple[str, bool]] = set()
        self._is_loader = self._is_importing = False

    def entered(self, frame: "FrameType") -> "Call | bool":
        """The call, if it is to be followed. Otherwise, whether later calls of this code may matter."""
        code = frame.f_code
        key = code.co_filename, code.co_firstlineno, code.co_name
        if self._is_loader or (key not in self._functions and not _is_project(code.co_filename)):
            return self._in_library(frame)
        function = self._functions.get(key) or self._functions.setdefault(key, Function(code))
        if not function.wants_calls or code.co_name.endswith(("comp>", "expr>")):
            return False
        call = self._calls[frame] = Call(self._journal, function, frame)
        if not function.is_generator:
            _quietly(call.entered, frame)
        return call

    def left(self, frame: "FrameType", result: "Any") -> None:
        call = self._calls.pop(frame, None)
        if call:
            if not call.function.is_generator:
                _quietly(call.paused, frame)
            _quietly(call.gave, frame, result)

    def _in_library(self, frame: "FrameType") -> bool:
        code = frame.f_code
        if code.co_filename.endswith(_LOADER_WORKER):
            # It only reads images from here on, and should do so at speed.
            if code.co_name == "_worker_loop":
                self._is_loader = True
                sys.settrace(None)
        elif not _OPENING_MODULE.search(code.co_filename):
            module = frame.f_globals.get("__file__")
            if isinstance(module, str) and not _is_project(module) and not _OPENING_MODULE.search(module):
                self._libraries.add(module)
        elif code.co_name in _OPENING:
            path = frame.f_locals.get(code.co_varnames[code.co_name == "dump"])
            _quietly(
                self._opened, path if hasattr(path, "__fspath__") else getattr(path, "name", path), False
            )
            return True
        return False

    def trace(self, frame: "FrameType", event: str, _: "Any") -> "Any":
        if frame.f_globals.get("__file__") in self._libraries:
            return None
        call = self.entered(frame)
        return self._trace_within if isinstance(call, Call) else None

    def _trace_within(self, frame: "FrameType", event: str, value: "Any") -> "Any":
        if event == "return":
            self.left(frame, value)
        elif event == "line" and not self._stepped(frame) and hasattr(frame, "f_trace_lines"):
            frame.f_trace_lines = False
        return self._trace_within

    def _stepped(self, frame: "FrameType") -> bool:
        call = self._calls.get(frame)
        if not call or not call.function.wants_lines:
            return False
        _quietly(call.stepped, frame)
        return True

    def monitor(self, monitoring: "Any") -> None:
        """From Python 3.12, code that is not watched costs nothing."""
        events = monitoring.events

        def started(code: "CodeType", _: int) -> "Any":
            call = self.entered(sys._getframe(1))
            if isinstance(call, Call):
                monitoring.set_local_events(_MONITOR, code, events.LINE | events.PY_RETURN | events.PY_YIELD)
            return None if call else monitoring.DISABLE

        for event, callback in {
            events.PY_START: started,
            events.PY_RESUME: started,
            events.LINE: lambda *_: None if self._stepped(sys._getframe(1)) else monitoring.DISABLE,
            events.PY_RETURN: lambda *given: self.left(sys._getframe(1), given[2]),
            events.PY_YIELD: lambda *given: self.left(sys._getframe(1), given[2]),
            events.PY_UNWIND: lambda *_: self.left(sys._getframe(1), None),
        }.items():
            monitoring.register_callback(_MONITOR, event, callback)
        monitoring.set_events(_MONITOR, events.PY_START | events.PY_RESUME | events.PY_UNWIND)

    def audit(self, event: str, arguments: "Any") -> None:
        if event == "open":
            _quietly(self._opened, arguments[0], bool(arguments[2] & os.O_APPEND))
        elif event == "import" and not self._is_importing and sys.version_info < (3, 12):
            self._import_untraced(arguments[0])

    def _import_untraced(self, name: str) -> None:
        """Nothing is traced inside a hook, so here an import takes half as long as it would right after."""
        package = name.partition(".")[0]
        if package in _LARGE_PACKAGES and PathFinder.find_spec(package):
            self._is_importing = True
            try:
                __import__(name)
            finally:
                self._is_importing = False

    def _opened(self, path: "Any", appends: bool) -> None:
        is_path = isinstance(path, (str, bytes, os.PathLike))
        name = os.path.abspath(os.fsdecode(path)) if is_path else ""
        if _DATA.search(name) and (name, appends) not in self._files and not _INSTALLED.search(name):
            self._files.add((name, appends))
            kept = os.path.getsize(name) if appends and os.path.isfile(name) else 0
            self._journal.write({"kind": "Opened", "path": name, "old_bytes": kept})

    def listen(self, stream: "Any") -> None:
        """The launcher gets the text too, but only after buffering, and without the place that printed it."""
        write, pending = stream.write, [""]

        def noting(text: str) -> "Any":
            written = write(text)
            lines = (pending[0] + text).replace("\r", "\n").split("\n")
            pending[0] = lines.pop()[-1000:]
            for line in filter(_DECIMAL.search, lines):
                _quietly(self._printed, sys._getframe().f_back, line)
            return written

        stream.write = noting

    def _printed(self, frame: "FrameType | None", line: str) -> None:
        while frame and not _is_project(frame.f_code.co_filename):
            frame = frame.f_back
        if frame in self._calls:
            _quietly(self._calls[frame].paused, frame)
        place = {"file": os.path.abspath(frame.f_code.co_filename), "line": frame.f_lineno} if frame else {}
        self._journal.write(dict(place, kind="Printed", text=line))


def _is_project(file: str) -> bool:
    installed = _INSTALLED.search(file)
    if installed:
        return bool(_POSE_LIBRARY.search(installed.group(1)))
    if file.startswith("<"):
        return file == "<stdin>" or (file == "<string>" and sys.argv[0] == "-c")
    return not file.startswith((_STANDARD + os.sep, _OURS))


def _quietly(action: "Callable[..., object]", *arguments: "Any") -> None:
    """No fault of the observer may reach the run."""
    try:
        action(*arguments)
    except Exception:
        return


def start(folder: str) -> None:
    observer = Observer(Journal(folder))
    for stream in (sys.stdout, sys.stderr):
        _quietly(observer.listen, stream)
    if hasattr(sys, "addaudithook"):
        sys.addaudithook(observer.audit)
    monitoring = getattr(sys, "monitoring", None)
    if monitoring:
        monitoring.use_tool_id(_MONITOR, "mpii verify")
        observer.monitor(monitoring)
        return
    trace, current = observer.trace, sys.gettrace
    # Programs ask this to learn whether they are being debugged, and then behave differently.
    sys.gettrace = lambda: None if current() is trace else current()
    threading.settrace(trace)
    sys.settrace(trace)
