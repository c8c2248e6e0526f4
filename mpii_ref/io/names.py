"""Finding arrays by the names that people give them, whatever the case, the spaces and the nesting."""

import re

import numpy as np

from mpii_ref.arrays import Floats
from mpii_ref.io.variables import Arrays

IMAGE_NAME = re.compile(r".+\.(jpe?g|png)", re.IGNORECASE)
LABEL_NAME = re.compile(r"(\b|_)gts?(\b|_)|truth|true|label|target", re.IGNORECASE)
_POSES = re.compile(
    r"((pred|gt)[a-z]*_)?(pred(iction)?s?|key_?points|joints|joint_(self|pos)|poses?|kpts|gt)"
)
_KEYS = re.compile(
    r"(?P<image>(im|img|image)_?(file_?)?(name|path|file)?s?|file_?(name|path)?s?|paths?)"
    r"|(?P<image_id>(im|img|image)_?(ids?|idx|index))"
    r"|(?P<index>((sample|data|dataset|row)_?)?(index(es)?|indices|idxs?|inds?)|row|sample)"
    r"|(?P<id>((ann|anno|annotation|sample|bbox)_?)?ids?)"
    r"|(?P<person>(person|people|instance)(_?(id|idx|index))?)"
)
_MOST_WORDS = 12


def words(name: str) -> list[str]:
    """
    >>> words("leftKnee_X (px)"), words("x10"), words("hip (y)")
    (['left', 'knee', 'x'], ['x', '10'], ['hip', 'y'])
    """
    bare = re.sub(r"\((?![xyXY]\)).*?\)|\[(?![xyXY]\])\D*?\]", "", name)
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d{1,9}", bare)[-_MOST_WORDS:]]


def leaf(name: str) -> str:
    """Such as `image_id` for `results.Image ID`."""
    return "_".join(words(name.rpartition(".")[2]))


def names_poses(name: str) -> bool:
    return bool(_POSES.fullmatch(leaf(name)))


def key_named(name: str) -> str | None:
    found = _KEYS.fullmatch(leaf(name))
    return found.lastgroup if found else None


def beside(arrays: Arrays, near: str = "") -> Arrays:
    """The arrays under their leaves. Of two with one leaf, it is the one that stands closer to `near`."""
    plain = [name for name in arrays if "/" not in name]
    plain.sort(key=lambda name: (near.startswith(name.rpartition(".")[0]), name.count(".")))
    return {leaf(name): arrays[name] for name in plain}


def optional(fields: Arrays, names: str, shape: tuple[int, ...]) -> Floats | None:
    """The first field with one of these names and this shape, apart from axes of length 1."""
    wanted = tuple(length for length in shape if length != 1)
    for name in filter(re.compile(names).fullmatch, fields):
        for array in fields[name].squeeze(), fields[name].squeeze().T:
            if array.dtype.kind in "iuf" and array.shape == wanted:
                return array.astype(np.float64).reshape(shape)
    return None


def keys_in(fields: Arrays, count: int) -> Arrays:
    """The columns that say whose each row is. Names of image files are known under any heading."""
    keys: Arrays = {}
    for name in sorted(fields, key=lambda name: key_named(name) is None):
        values, key = fields[name], key_named(name)
        if not values.ndim or values.size != count or not count or values.dtype.kind not in "iufSU":
            continue
        values = (
            np.char.decode(values.ravel(), "utf-8", "replace") if values.dtype.kind == "S" else values.ravel()
        )
        if values.dtype.kind == "U":
            key = "image" if IMAGE_NAME.fullmatch(values[0]) else key if any(values) else None
        elif key == "image":
            key = "image_id"
        if key and (values.dtype.kind == "U" or not np.isnan(values).all()):
            keys.setdefault(key, values)
    return keys
