"""Facts about a scorer that only the rest of its checkout can give."""

import ast
import re
from functools import lru_cache
from pathlib import Path
from typing import Any, Dict, Iterator, List, Optional, Tuple

from ..deadline import uncounted
from .tree import source_files
from .vocabulary import MPII_ORDER, joint_named, order_of, spaced

_CONFIGURATIONS = (
    r"(?i)mpii.*\.ya?ml$",
    r"(?i)(?<![a-z])(conf|cfg|opts|option|default|setting|arg|param)[^/]*(/(default|base)\w*)?\.(py|ya?ml|json|toml)$",
    r"\.ya?ml$",
)
_LITERAL = (
    r"(-?[\d.]+(?:e-?\d+)?|None|[Tt]rue|[Ff]alse|\[[\d.,\s]*\]|\([\d.,\s]*\)|(?:- +[\d.]+\s+)*- +[\d.]+)"
)
_WORD = r"""(["'][\w-]+["']|[a-z][\w-]*)"""
_USUAL_NAMES = """r_ankle r_knee r_hip l_hip l_knee l_ankle pelvis thorax upper_neck head_top
    r_wrist r_elbow r_shoulder l_shoulder l_elbow l_wrist""".split()  # noqa: SIM905
_MEASURES = re.compile(r"norm\(|sqrt|hypot|\*\* ?0?\.5|dist\(|euclidean")
_IDS = re.compile(r"\b(\w+) *= *(?:\w+\.\w+\()?[\[(]([\d\s,\[\]()]{36,})")
_MANY_NAMES = re.compile(r"""(?:["'][\w -]+["'](?:\s*:\s*\d+)?\s*,\s*(?:\d+\s*:\s*)?){13,}["'][\w -]+["']""")


@lru_cache(maxsize=None)
def texts_of(root: Path, wanted: str = r"\.py$") -> Dict[str, str]:
    files = source_files(root, wanted)
    return {path.relative_to(root).as_posix(): data.decode("latin-1") for path, data in files}


@lru_cache(maxsize=None)
@uncounted()
def setting(root: Path, name: str, own_text: str, texts: bool = False) -> Optional[Tuple[Any, str]]:
    """The number, flag or list that the checkout's configuration gives to `name`, and the file that says so.

    An option in the scorer's own file comes first, then MPII's configurations, then the defaults.
    None if they disagree. With `texts`, a word is looked for instead.
    """
    option = re.escape(name).replace("\\_", "_").replace("_", "[-_]")
    flag = rf"""-{option}["'][^()]*default\s*="""
    literal = (_WORD if texts else _LITERAL) + r"[ \t]*(?:[,)}#]|$)"
    own = re.search(rf"{flag}\s*{literal}", own_text, re.M)
    if own:
        return _value(own.group(1)), "the default of its option"
    typed = rf"\b{option}\s*:[\w\[\]., ]+=\s*(?:field\(default_factory=lambda:)?"
    own = re.search(rf"^ +{typed}\s*{literal}", own_text, re.M)
    if own and not (texts and own.group(1)[0] not in "'\""):
        return _value(own.group(1)), "its own file"
    pattern = re.compile(rf"""(?:{typed}|\b{option}["']?\s*[:=]|{flag})\s*{literal}""", re.M)
    for wanted in _CONFIGURATIONS:
        found = {
            repr(_value(value)): file
            for file, text in texts_of(root, wanted).items()
            if name[-3:] in text
            for value in pattern.findall(re.sub("#.*", "", text))
            if not (texts and file.endswith(".py") and value[0] not in "'\"")
        }
        if found:
            return (ast.literal_eval(min(found)), min(found.values())) if len(found) == 1 else None
    return None


def _value(text: str) -> Any:
    if re.match(r"-\s", text):
        return [float(each) if "." in each else int(each) for each in re.findall(r"[\d.]+", text)]
    try:
        return ast.literal_eval(text.title() if text in ("true", "false") else text)
    except (ValueError, SyntaxError):
        return text


@lru_cache(maxsize=1)
def joint_names(text: str) -> List[str]:
    """MPII's joints, each as the scorer's file spells it if it does."""
    words = [*re.findall(r"""["']([\w -]+)["']\.split\(\)""", text), ""][0].split()
    words += re.findall(r"""["']([\w -]{3,20})["']""", text)
    spelled = {joint_named(word): word for word in reversed(words) if _is_only_a_joint(word)}
    head = "head" if 9 not in spelled and "head" in words and len(spelled) > 12 else "head_top"
    return [spelled.get(joint, head if joint == 9 else name) for joint, name in enumerate(_USUAL_NAMES)]


def _is_only_a_joint(word: str) -> bool:
    return joint_named(word) is not None and len(spaced(word).split()) <= 2


@lru_cache(maxsize=None)
@uncounted()
def named_orders(root: Path, exact: bool = True) -> Dict[Tuple[int, ...], str]:
    """The other joint orders that the checkout spells out, with their files. If `exact`, of 16 joints."""
    orders = {}
    for file, text in texts_of(root).items():
        for order in map(order_of, _names_in(text)) if re.search("(?i)thor", text) else ():
            if order and order != MPII_ORDER and (not exact or sorted(order) == list(MPII_ORDER)):
                orders[order] = file
    for file, text in texts_of(root).items():
        for order in _conversions(text) if "mpii" in text.lower() else ():
            orders.setdefault(order, file)
    return orders


@lru_cache(maxsize=1)
def scored_order(text: str) -> Optional[Tuple[int, ...]]:
    """The order in which a scorer's own file names the 14 scored joints, unless it reads a file of all 16."""
    for names in _names_in(text) if "pos_gt_src" not in text else ():
        order = order_of([*names, "pelvis", "thorax"])
        if order and sorted(order) == list(MPII_ORDER):
            return order[:-2]
    return None


def _names_in(text: str) -> List[List[str]]:
    lists = _MANY_NAMES.findall(re.sub("#.*", "", text))
    return [re.findall(r"""["']([\w -]+)["']""", each) for each in lists]


def _conversions(text: str) -> Iterator[Tuple[int, ...]]:
    """The orders in lists of ids such as `from_mpii = [...]`, or in the pairs of ids of `to_mpii()`."""
    for match in _IDS.finditer(re.sub("#.*", "", text)):
        ids = [int(each) for each in re.findall(r"\d+", match.group(2))]
        places, joints = (ids[::2], ids[1::2]) if len(ids) == 32 else (list(MPII_ORDER), ids)
        function = ["", *re.findall(r"def (\w+)", match.string[: match.start()])][-1]
        is_conversion = re.search(r"(?i)(from|to|2)_?mpii|mpii_?(to|2)", f"{match.group(1)} {function}")
        if is_conversion and sorted(places) == sorted(joints) == list(MPII_ORDER) and places != joints:
            for pairs in (zip(places, joints), zip(joints, places)):  # The probes tell which way it converts.
                yield tuple(joint for _, joint in sorted(pairs))


@lru_cache(maxsize=None)
@uncounted()
def owner_of(root: Path, member: str) -> Optional[Tuple[Path, str]]:
    """The file and the name of the one class, such as `Person`, that defines this method or property."""
    found = [
        (root / file, re.findall(r"^class (\w+)", text[: text.index(f"def {member}(self")], re.M)[-1:])
        for file, text in texts_of(root).items()
        if f"def {member}(self" in text
    ]
    if len(found) != 1 or not found[0][1] or re.search("(?i)data|eval|metric|meter|net", found[0][1][0]):
        return None
    return found[0][0], found[0][1][0]


@uncounted()
def scoring_text(root: Path, path: Path) -> str:
    """The scorer's file. If that measures no distance, the files whose functions do it are added."""
    text = path.read_text(encoding="latin-1")
    if path.suffix != ".py" or _MEASURES.search(text):
        return text
    imported = set(re.findall(r"^from [\w.]*?(\w+) import|^import (\w+)", text, re.M))
    stems = {name for pair in imported for name in pair}
    helpers = [
        source
        for file, source in texts_of(root).items()
        if Path(file).stem in stems and _MEASURES.search(source) and "head" in source.lower()
    ]
    return "\n".join([text, *helpers]) if len(helpers) <= 2 else text
