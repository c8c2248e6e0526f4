"""Reading the versioned JSON files that users keep: cases and baselines."""

from pathlib import Path
from typing import TypeVar

import msgspec

from mpii_ref.errors import InputError

_Body = TypeVar("_Body")
MAX_BYTES = 64 << 20  # The whole corpus has under 2 MB.


class _Header(msgspec.Struct):
    format: str
    version: int


def read_stored(path: Path, format_name: str, newest_version: int, body: type[_Body]) -> _Body:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES >> 20} MiB for an {format_name} file")
    try:
        text = content.decode("utf-8-sig")
        header = msgspec.json.decode(text, type=_Header)
        if header.format != format_name:
            raise InputError(f"{path} is an {header.format} file, where an {format_name} file is needed")
        if header.version > newest_version:
            raise InputError(
                f"{path} has format version {header.version}, and this release reads up to {newest_version}. "
                "Upgrade mpii-conformance."
            )
        return msgspec.json.decode(text, type=body)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not an {format_name} file in UTF-8 JSON: {error}") from error
