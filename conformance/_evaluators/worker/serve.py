"""The evaluator's side of docs/protocol.md."""

import importlib
import json
import os
import signal
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import IO, Any, Dict, List, Tuple

from . import function
from .failures import describe, describe_start
from .results import to_json
from .subject import Array, Subject

PROTOCOL = 1
_ROW_SHAPES = {
    "single": {"gt": (16, 2), "pred": (16, 2), "head_box": (4,)},
    "multi": {"gt": (16, 2), "pred": (16, 3), "head_box": (4,)},
}


def main(arguments: List[str]) -> None:
    requests, replies = _take_standard_streams()
    threading.Thread(target=_end_when_orphaned, args=(os.getppid(),), daemon=True).start()
    # A script that parses its options on import must not see ours.
    del sys.argv[1:]
    try:
        importlib.import_module("numpy")
        subject = function.load(*arguments[1:]) if arguments[0] == "function" else _adapt(*arguments[1:])
    except BaseException as error:
        _send(replies, {"protocol": PROTOCOL, "error": describe_start(error)})
    else:
        declared = {"name": subject.name, "version": subject.version, "decimals": subject.decimals}
        _send(replies, {"protocol": PROTOCOL, "tasks": [subject.task], **declared})
        for line in requests:
            _send(replies, _answer(subject, json.loads(line)))
    # Unloading a framework takes seconds, and a stray thread would block the exit.
    os._exit(0)


def _take_standard_streams() -> Tuple[IO[bytes], IO[bytes]]:
    """Keep the protocol's pipes from the evaluator, whose input is then empty and whose output is stderr."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


def _end_when_orphaned(parent: int) -> None:
    """A suite that is killed outright cannot end this process group, and a hung evaluator would stay."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os.killpg(os.getpid(), signal.SIGKILL)


def _adapt(module: str, source: str) -> Subject:
    # Adapters, and the evaluators behind them, read and write in the current folder.
    os.chdir(tempfile.mkdtemp())
    adapter = importlib.import_module(f".adapters.{module}", __package__)
    subject: Subject = adapter.load(Path(source) if source else None)
    return subject


def _answer(subject: Subject, request: Dict[str, Any]) -> Dict[str, Any]:
    try:
        if subject.task == "single":
            result = subject.score(*_arrays(request, "single"))
        else:
            names = _ROW_SHAPES["multi"]
            result = subject.score([dict(zip(names, _arrays(group, "multi"))) for group in request["groups"]])
        return {"id": request["id"], "result": to_json(result)}
    except BaseException as error:
        return {"id": request["id"], "error": describe(error)}


def _arrays(lists: Dict[str, Any], task: str) -> List[Array]:
    import numpy as np

    # NumPy reads None as NaN and "Infinity" as infinity. The shape is for empty lists.
    return [
        np.array(lists[name], dtype=np.float64).reshape(len(lists[name]), *shape)
        for name, shape in _ROW_SHAPES[task].items()
    ]


def _send(replies: IO[bytes], message: Dict[str, Any]) -> None:
    replies.write(json.dumps(message, allow_nan=False).encode() + b"\n")
    replies.flush()
