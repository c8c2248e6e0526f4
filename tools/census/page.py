"""docs/census.md, from the stored census."""

from collections import defaultdict
from pathlib import Path

from conformance.impact import stored_label
from tools.census.records import Census, Repository, Scorer
from tools.scoreboard import template

PAGE = Path(__file__).parents[2] / "docs/census.md"
_STATUS = {"official": "official", "equal": "safe", "off": "differs", "unknown": "not known"}


def page_of(census: Census) -> str:
    alike: defaultdict[str, list[Repository]] = defaultdict(list)
    for repository in census.repositories:
        alike[repository.answers].append(repository)
    declined = alike.pop("", [])
    groups = [(census.scorers[answers], members) for answers, members in alike.items()]
    groups.sort(key=lambda group: (group[0].task == "multi", -len(group[1]), group[1][0].name.lower()))
    return template("census").render(
        census=census,
        groups=groups,
        safe=[group for group in groups if group[0].status in ("official", "equal")],
        declined=[each for each in declined if each.scorer],
        without=[each for each in declined if not each.scorer],
        status=_STATUS,
        figure=_figure,
        stored_label=stored_label,
    )


def _figure(scorer: Scorer, key: str) -> str:
    """Its value, and how far that is from the official one at the precision that it reports."""
    if key not in scorer.observed:
        return ""
    observed = round(scorer.observed[key], scorer.decimals)
    difference = round(observed - round(scorer.official[key], scorer.decimals), scorer.decimals)
    return f"{observed:.{scorer.decimals}f}" + (f" ({difference:+.{scorer.decimals}f})" if difference else "")
