"""docs/evaluators.md, from the stored census."""

from collections import Counter, defaultdict
from pathlib import Path
from urllib.parse import quote

import jinja2

from conformance.evaluators import BUILTINS
from conformance.impact import stored_label
from conformance.text import for_markdown
from tools.census.records import Census, Repository, Scorer

PAGE = Path(__file__).parents[2] / "docs/evaluators.md"
_STATUS = {"official": "equal", "equal": "equal", "off": "differs", "unknown": "not known"}


def page_of(census: Census) -> str:
    alike: defaultdict[str, list[Repository]] = defaultdict(list)
    for repository in census.repositories:
        alike[repository.answers].append(repository)
    declined = alike.pop("", [])
    groups = [(census.scorers[answers], members) for answers, members in alike.items()]
    groups.sort(key=lambda group: (group[0].task == "multi", -len(group[1]), group[1][0].name.lower()))
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("tools"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"text": for_markdown, "link": _link}
    return templates.get_template("evaluators.md.j2").render(
        census=census,
        builtins=BUILTINS,
        groups=groups,
        number_of={each.name: number for number, (_, members) in enumerate(groups, 1) for each in members},
        equal=[group for group in groups if _STATUS[group[0].status] == "equal"],
        declined=declined,
        patched=Counter(each.patch for each in census.repositories),
        with_rows=[each for each in census.repositories if each.consistent_rows or each.off_rows],
        status=_STATUS,
        figure=_figure,
        stored_label=stored_label,
    )


def _link(repository: Repository) -> str:
    """To its scorer at the commit that was run."""
    commit = repository.commit.removesuffix("-edited")
    place = (
        f"blob/{commit}/{quote(repository.file)}#L{repository.line}" if repository.file else f"tree/{commit}"
    )
    return f"[{for_markdown(repository.name)}](https://github.com/{repository.name}/{place})"


def _figure(scorer: Scorer, key: str) -> str:
    """Its value, and how far that is from the official one at the precision that it reports."""
    if key not in scorer.observed:
        return ""
    observed = round(scorer.observed[key], scorer.decimals)
    difference = round(observed - round(scorer.official[key], scorer.decimals), scorer.decimals)
    return f"{observed:.{scorer.decimals}f}" + (f" ({difference:+.{scorer.decimals}f})" if difference else "")
