"""The suite's side of the messages in docs/protocol.md."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from conformance.answers import NoAnswer, Reply, parse_reply
from conformance.cases import FileScene, Scene, as_files
from conformance.evaluators.child import ChildLost
from conformance.evaluators.interface import MAX_MESSAGE, Identity
from conformance.evaluators.loading.failures import CannotStart
from matlab_eval.files import FILE_NAMES
from mpii_ref.arrays import Floats
from mpii_ref.errors import printable

VERSION = 1
_DECLARED = ("name", "tasks", "version", "decimals", "reads_files", "notes", "supplied")
"""The fields of its identity that a greeting may set."""


def read_greeting(lines: Iterable[bytes]) -> Identity:
    message = next(each for each in _objects(lines, b'"protocol"') if "protocol" in each)
    if message["protocol"] != VERSION:
        raise CannotStart(f"it speaks protocol {message['protocol']!r}, but this suite speaks {VERSION}")
    if message.get("error") is not None:
        raise CannotStart(message["error"])
    try:
        greeting = msgspec.convert({key: message[key] for key in _DECLARED if key in message}, Identity)
    except msgspec.ValidationError as error:
        raise CannotStart(f"its greeting does not follow docs/protocol.md: {error}") from error
    return replace(
        greeting,
        name=one_line(greeting.name),
        tasks=tuple(dict.fromkeys(greeting.tasks)),
        version=one_line(greeting.version),
        notes=tuple(map(one_line, greeting.notes)),
    )


def write_request(serial: int, scene: Scene, folder: Path | None, packed: bool = False) -> bytes:
    """One line. With a `folder`, the scene is also written there as official files.

    Our own worker takes arrays `packed`, as their bytes in base 64, which is many times faster than lists.
    """
    request: dict[str, Any] = {"id": serial, "task": scene.task}
    if not isinstance(scene, FileScene):
        request |= vars(scene)
    if folder:
        as_files(scene).write(folder, force=True)
        request["files"] = {name: str(folder / file) for name, file in FILE_NAMES[scene.task].items()}
    return msgspec.json.encode(request, enc_hook=np.ndarray.tobytes if packed else _nested_lists) + b"\n"


def _nested_lists(array: Floats) -> Any:
    # msgspec writes NaN as null, but infinities too.
    if not np.isinf(array).any():
        return array.tolist()
    spelled = array.astype(object)
    spelled[array == np.inf], spelled[array == -np.inf] = "Infinity", "-Infinity"
    return spelled.tolist()


def read_reply(serial: int, lines: Iterable[bytes]) -> dict[str, Any]:
    message = next(each for each in _objects(lines, b'"id"') if each.get("id") == serial or "result" in each)
    if message.get("id") != serial:
        raise ChildLost("crash", f"replied with id {message.get('id')!r} to the request with id {serial}")
    if message.get("cannot_run") is True:
        raise CannotStart(message.get("error"))
    return message


def reply_in(message: dict[str, Any]) -> Reply:
    if message.get("error") is not None:
        return NoAnswer("crash", one_line(str(message["error"])))
    if "result" not in message:
        return NoAnswer("crash", 'its reply has neither "result" nor "error"')
    reply, changed = parse_reply(message["result"]), message.get("changed")
    if isinstance(reply, NoAnswer) or not isinstance(changed, list):
        return reply
    return replace(reply, changed=tuple(name for name in ("gt", "pred", "head_box") if name in changed))


def _objects(lines: Iterable[bytes], first_key: bytes) -> Iterator[dict[str, Any]]:
    """The lines that are JSON. The rest is the evaluator's own printing, unless it opens like a message."""
    for line in lines:
        try:
            # Not msgspec, which refuses the bare NaN that Python programs write by default.
            yield json.loads(line)
        except (ValueError, RecursionError):
            if line[1:].lstrip().startswith(first_key):
                shown = line[:200].decode(errors="replace")
                raise ChildLost("crash", f"sent a message that is not JSON: {shown}") from None


def one_line(text: str) -> str:
    """An evaluator's text, fit to be shown."""
    text = printable(" ".join(text.split()))
    return text if len(text) <= MAX_MESSAGE else f"{text[: MAX_MESSAGE - 205]} ... {text[-200:]}"
