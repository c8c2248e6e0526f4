"""Running the toolkit's two entry points in Octave, with no toolkit file edited."""

import itertools
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from matlab_eval import status, toolkit
from matlab_eval.files import FILE_NAMES, OfficialFiles
from mpii_ref.arrays import Floats
from mpii_ref.errors import InputError
from mpii_ref.inputs import TASKS, Task
from mpii_ref.joints import COLUMNS


@dataclass(frozen=True, eq=False)
class ToolkitResult:
    """Full-precision values in percent. What a task does not have is None or empty."""

    joints: Floats
    columns: dict[str, float]
    total: float
    row: str
    """The LaTeX row, as returned for a method called "method"."""
    upper_body: float | None = None
    curve: Floats | None = None
    auc: float | None = None
    distances: Floats | None = None
    """(N, 14) errors in head sizes."""
    precision: list[Floats] = field(default_factory=list)
    recall: list[Floats] = field(default_factory=list)


@dataclass(frozen=True)
class ToolkitFailure:
    kind: Literal["error", "timeout", "died"]
    """Only "error" is the toolkit's own answer. The others are Octave's fate."""
    message: str


def read_result(path: Path) -> ToolkitResult | ToolkitFailure:
    from scipy.io import loadmat

    saved = loadmat(path, mat_dtype=True)
    if "error" in saved:
        return ToolkitFailure("error", "".join(saved["error"]).strip())
    try:
        cells = saved["scaled_row"].item().split("\\\\")[0].split("&")[1:]
        table = [float(cell) / saved["scale"].item() for cell in cells]
        columns = dict(zip(COLUMNS, table[:7], strict=True))
        joints, row = saved["values"].ravel()[:14], saved["row"].item()
        if "curves" not in saved:
            precision, recall = (
                [100 * part.ravel() for part in saved[n].flat] for n in ("precision", "recall")
            )
            return ToolkitResult(joints, columns, table[-1], row, precision=precision, recall=recall)
        curve, auc, distances = saved["curves"][:, -1], saved["auc"].item(), np.atleast_3d(saved["distances"])
        return ToolkitResult(joints, columns, table[-1], row, table[-2], curve, auc, distances[0].T)
    except (ValueError, IndexError) as error:  # Only an edited copy gets here.
        return ToolkitFailure("error", f"the results are not laid out as the toolkit's are: {error}")


_RECORDED = ("getDistPCKh", "computePCK", "area_under_curve", "genTablePCK", "getRPC", "genTableAP")
_RECORDER = "function varargout = {0}(varargin)\n  varargout = mpii_record('{0}', nargout, varargin);\nend\n"
_BATCH = 50
_SMALL_BYTES = 500_000  # About 70 people or 20 groups, which take the toolkit under half a second.
_START_SECONDS = 120
_STOP_SECONDS = 10


class Oracle:
    """The live toolkit, as a context manager that leaves no process or temporary folder behind.

    It runs the verified copy, or else the unverified one in `edited_copy`. `timeout` is in seconds for one
    small case, and grows with the size of a case's files. A case that takes longer, or during which Octave
    dies, fails alone.
    """

    def __init__(self, edited_copy: Path | None = None, timeout: float = 120) -> None:
        parts = [status.octave(), status.oct2py()] if edited_copy else status.all_parts()
        if missing := status.missing_parts(parts):
            raise InputError(f"the toolkit cannot run: {'; '.join(missing)}")
        self._toolkit = toolkit.read_copy(edited_copy) if edited_copy else toolkit.installed()
        self._timeout = timeout
        self._numbers = itertools.count()
        self._driver: subprocess.Popen[str] | None = None
        self.octave_version = ""

    def __enter__(self) -> "Oracle":
        _require_usable(Path(tempfile.gettempdir()).resolve())
        with ExitStack() as stack:
            self._root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mpii-octave-")))
            stack.callback(self._stop)
            self._lay_out()
            self._start()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def run(self, cases: Iterable[OfficialFiles]) -> Iterator[ToolkitResult | ToolkitFailure]:
        """One result for each case, in order."""
        remaining = iter(cases)
        # A batch is taken whole before it is written, so that its folders have consecutive numbers.
        while batch := list(itertools.islice(remaining, _BATCH)):
            yield from self._run_batch(list(map(self._written, batch)))

    def run_folder(self, task: Task, folder: Path) -> ToolkitResult | ToolkitFailure:
        """Score the files in `folder`, which have their official names. Nothing is written there."""
        copy = self._new_folder(task)
        for name in FILE_NAMES[task].values():
            shutil.copyfile(folder / name, copy / name)
        return self._run_batch([copy])[0]

    def _written(self, case: OfficialFiles) -> Path:
        folder = self._new_folder(case.task)
        case.write(folder)
        return folder

    def _new_folder(self, task: Task) -> Path:
        """An edited copy may have the files of one task only."""
        if (entry_point := toolkit.ENTRY_POINTS[task]) not in self._toolkit:
            (other,) = set(TASKS) - {task}
            raise InputError(
                f"this copy of the toolkit has no {entry_point}, so it cannot score the {task}-person task. "
                f"Add --task {other}."
            )
        folder = self._root / "cases" / str(next(self._numbers))
        folder.mkdir()
        return folder

    def _lay_out(self) -> None:
        shutil.copytree(Path(__file__).with_name("octave"), self._root / "octave")
        for name in ("toolkit", "recorders", "cases", "tmp"):
            (self._root / name).mkdir()
        for name, content in self._toolkit.items():
            if name.endswith(".m"):
                (self._root / "toolkit" / name).write_bytes(content)
        for name in _RECORDED:
            (self._root / "recorders" / f"{name}.m").write_text(_RECORDER.format(name), encoding="utf-8")

    def _start(self) -> None:
        ready, log, tmp = self._root / "ready", self._root / "log", str(self._root / "tmp")
        ready.unlink(missing_ok=True)
        settings = {
            "OCTAVE_EXECUTABLE": shlex.quote(str(Path(status.octave_executable() or "").absolute())),
            "OCT2PY_LOAD_OCTAVERC": "false",
            "OCT2PY_TEMP_DIR": tmp,
            "TMPDIR": tmp,
        }
        with log.open("w") as output:
            self._driver = self._spawn(
                [sys.executable, str(Path(__file__).with_name("driver.py"))],
                cwd=self._root,
                env=os.environ | settings,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                text=True,
                start_new_session=True,  # Ctrl-C reaches us alone, and we end it in order.
            )
        if self._wait_for(ready, _START_SECONDS):
            said = log.read_text(encoding="utf-8", errors="replace").strip().splitlines()[-1:]
            raise InputError(f"Octave did not start: {' '.join(said)} See: mpii toolkit status")
        self.octave_version = ready.read_text(encoding="utf-8")

    def _spawn(self, command: list[str], **options: Any) -> "subprocess.Popen[str]":
        """A subclass may confine the process, which needs to write only in `_root`."""
        return subprocess.Popen(command, **options)

    def _stop(self) -> None:
        driver, self._driver = self._driver, None
        if driver:
            try:
                driver.communicate(timeout=_STOP_SECONDS)
            except subprocess.TimeoutExpired:  # It is stuck in starting Octave, so that must go too.
                os.killpg(driver.pid, signal.SIGKILL)
                driver.wait()

    def _run_batch(self, folders: list[Path]) -> list[ToolkitResult | ToolkitFailure]:
        """Octave goes through the folders by itself. After a failure, a new one gets those that are left."""
        sizes = [sum(file.stat().st_size for file in folder.iterdir()) for folder in folders]
        results: list[ToolkitResult | ToolkitFailure] = []
        for folder, size in zip(folders, sizes, strict=True):
            if not results or self._driver is None:
                self._send(folder, folders[-1])
            if failure := self._wait_for(folder / "result.mat", self._timeout * max(1, size / _SMALL_BYTES)):
                self._stop()
            results.append(failure or read_result(folder / "result.mat"))
            shutil.rmtree(folder)
        return results

    def _send(self, first: Path, last: Path) -> None:
        if self._driver is None or self._driver.poll() is not None:
            self._stop()
            self._start()
        assert self._driver is not None
        print(first.name, last.name, file=self._driver.stdin, flush=True)

    def _wait_for(self, path: Path, seconds: float) -> ToolkitFailure | None:
        deadline = time.monotonic() + seconds
        while True:
            ended = self._driver is None or self._driver.poll() is not None
            if path.exists():
                return None
            if ended:
                return ToolkitFailure("died", "Octave died")
            if time.monotonic() > deadline:
                return ToolkitFailure("timeout", f"Octave gave no answer in {seconds:g} s")
            time.sleep(0.004)


def _require_usable(temporary: Path) -> None:
    """oct2py puts paths between double quotes unescaped, and Octave's addpath splits them.

    No other path matters, since whatever Octave reads is first copied into this folder.
    """
    if odd := sorted(set(temporary.as_posix()) & {'"', "\\", os.pathsep}):
        raise InputError(
            f"Octave cannot work in {temporary}, whose path has {' and '.join(odd)} in it. "
            "Set TMPDIR to another folder."
        )
