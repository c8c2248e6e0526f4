"""Answers a script's `argparse` options: as the checkout runs it, or else with their defaults."""

import argparse
import re
import sys
from pathlib import Path
from typing import Any, Callable, List

from . import callers, settings
from .feeding import AS_THE_CHECKOUT, Feed
from .vocabulary import ARRAYS, role_of


def answer_options(present_feed: Callable[[], Feed]) -> None:
    """From now on, every parser in this process gets our arguments."""
    parse = argparse.ArgumentParser.parse_known_args

    def parse_ours(parser: argparse.ArgumentParser, *arguments: Any, **options: Any) -> Any:
        feed = present_feed()
        return parse(parser, [word for action in parser._actions for word in _words(action, feed)])

    kind: Any = argparse.ArgumentParser
    kind.parse_known_args, kind.parse_args = parse_ours, lambda *given, **_: parse_ours(given[0])[0]


def _words(action: argparse.Action, feed: Feed) -> List[str]:
    role = role_of(action.dest)
    is_file = re.search("path|pred|gt|ann|dataset|split", f"{role} {action.dest}")
    if action.nargs == 0 or not (action.required or (action.default in (None, "") and is_file)):
        return _as_documented(action, feed)
    is_input = not role and not action.option_strings and not action.choices and action.type in (None, str)
    name = "pred" if is_input and feed.choose(f"what {action.dest} is", (True, False)) else action.dest
    value = (
        settings.path(feed, name)
        if role_of(name) in ARRAYS
        else settings.setting(feed, action.dest, action.dest)
    )
    choices = list(action.choices or [value])
    return [*action.option_strings[:1], str(value if value in choices else choices[0])]


def _as_documented(action: argparse.Action, feed: Feed) -> List[str]:
    """A flag or a number that every command line in the checkout gives alike."""
    names = "|".join(map(re.escape, action.option_strings))
    pattern = rf" ({names})(?!\S)" if action.nargs == 0 else rf" ({names})[ =]([\d.]+)(?!\S)(?! +\d)"
    lines = callers.command_lines(feed.root, Path(sys.argv[0]).name) if names else []
    found = {match and match.groups() for match in (re.search(pattern, line) for line in lines)}
    words = list(found.pop() or ()) if len(found) == 1 else []
    if not words or not feed.choose(f"{AS_THE_CHECKOUT} {words[0]}", (True, False)):
        return []
    feed.remarks[action.dest] = f"it gets {' '.join(words)}, as in the checkout's command lines"
    return words
