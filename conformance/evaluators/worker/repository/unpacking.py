"""The names in the `a, b = value` that a scorer is in the middle of. They say what it expects there."""

import dis
import sys
from functools import lru_cache
from types import CodeType
from typing import List, Tuple


def names_unpacked(depth: int) -> Tuple[str, ...]:
    """`depth` is the number of calls between the scorer and the caller. Empty if it is not unpacking."""
    frame = sys._getframe(depth + 1)
    return _targets(frame.f_code, frame.f_lasti)


@lru_cache(maxsize=None)
def _targets(code: CodeType, offset: int) -> Tuple[str, ...]:
    """A nested tuple is one target without a name."""
    following = [each for each in dis.get_instructions(code) if each.offset >= offset]
    if not following or following[0].opname != "UNPACK_SEQUENCE":
        return ()
    names: List[str] = []
    nested = 0
    for instruction in following[1:]:
        found = instruction.argval if isinstance(instruction.argval, tuple) else [instruction.argval]
        found = found[:1] if instruction.opname == "STORE_FAST_LOAD_FAST" else found
        if instruction.opname == "UNPACK_SEQUENCE":
            names += [""] * (not nested)
            nested += instruction.argval - bool(nested)
        for name in found if instruction.opname.startswith("STORE") else ():
            names += [str(name or "")] * (not nested)
            nested -= bool(nested)
        if len(names) >= following[0].argval:
            break
    return tuple(names[: following[0].argval])
