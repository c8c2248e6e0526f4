"""The evaluator's side of docs/protocol.md, with each array packed as the bytes of its float64 values."""

import json
import os
import signal
import sys
import threading
import time
from base64 import b64decode
from functools import partial
from pathlib import Path
from typing import IO, Any, Dict, List, Tuple

import numpy as np

from ..drivers import FAMILIES
from ..drivers.calling import Caller
from ..drivers.layouts import Array
from ..drivers.results import to_json
from ..loading.failures import CannotStart, Missing, describe, describe_start
from .function import Subject, load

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
        subject = load(*arguments[1:]) if arguments[0] == "function" else _drive(*arguments)
    except BaseException as error:
        _send(replies, {"protocol": PROTOCOL, "error": describe_start(error)})
    else:
        declared = {"decimals": subject.decimals, "notes": subject.notes}
        _send(replies, {"protocol": PROTOCOL, "name": "", "tasks": [subject.task], **declared})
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


def _drive(family_name: str, root: str, file: str, name: str) -> Subject:
    os.chdir(root)
    family, caller = FAMILIES[family_name], Caller(Path.cwd(), Path.cwd() / file, name)
    assert family.task
    assert family.score
    return Subject(family.task, partial(family.score, caller), caller.notes)


def _answer(subject: Subject, request: Dict[str, Any]) -> Dict[str, Any]:
    try:
        return {"id": request["id"], **ask(subject, request), "notes": subject.notes}
    except (Missing, CannotStart) as error:
        return {"id": request["id"], "error": describe_start(error), "cannot_run": True}
    except BaseException as error:
        return {"id": request["id"], "error": describe(error)}


def ask(subject: Subject, scene: Dict[str, Any]) -> Dict[str, Any]:
    """The subject gets arrays of its own. The reply names those that it changed."""
    parts = [
        _arrays(each, subject.task) for each in ([scene] if subject.task == "single" else scene["groups"])
    ]
    before = [(name, array, array.tobytes()) for part in parts for name, array in part.items()]
    result = subject.score(*parts[0].values()) if subject.task == "single" else subject.score(parts)
    if Missing.raised:
        raise Missing.raised.pop()
    changed = sorted({name for name, array, content in before if array.tobytes() != content})
    return {"result": to_json(result), "changed": changed}


def _arrays(given: Dict[str, Any], task: str) -> Dict[str, Array]:
    def copied(value: Any) -> Array:
        return np.array(
            np.frombuffer(b64decode(value)) if isinstance(value, str) else value, np.float64, order="C"
        )

    return {name: copied(given[name]).reshape(-1, *shape) for name, shape in _ROW_SHAPES[task].items()}


def _send(replies: IO[bytes], message: Dict[str, Any]) -> None:
    replies.write(json.dumps(message).encode() + b"\n")
    replies.flush()
