"""JSON, and JSON Lines."""

import json
import re
from typing import IO, Any

from mpii_ref.errors import InputError
from mpii_ref.io.containers.nested import flattened
from mpii_ref.io.variables import Arrays

_NEXT_VALUE = re.compile(r"\S")


def decode(source: IO[bytes]) -> Arrays:
    content = source.read()
    values, end, decoder = [], 0, json.JSONDecoder()
    try:
        text = content.decode(json.detect_encoding(content), "replace")
        while start := _NEXT_VALUE.search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            values.append(value)
        return flattened({"": _with_image_names(values[0]) if len(values) == 1 else values})
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"it is not whole and valid JSON ({error}). Copy or save it again.") from error


def _with_image_names(document: Any) -> Any:
    """COCO's layout lists the images apart from the people, who name them by their ids."""
    match document:
        case {"images": [{"id": _}, *_] as images, "annotations": [{"image_id": _}, *_] as people}:
            names = {str(each.get("id")): each.get("file_name") for each in images if isinstance(each, dict)}
            people = [each if isinstance(each, dict) else {} for each in people]
            return {
                "annotations": [{"image": names.get(str(each.get("image_id")))} | each for each in people]
            }
    return document
