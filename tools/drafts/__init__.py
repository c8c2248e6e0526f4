"""The drafts of the corpus. A released id keeps its scene for good: add a case, and change none."""

from conformance.cases.case import Draft, require_unique
from tools.drafts import combinations, files, geometry, large, measuring, multi, random_scenes, single


def all_drafts() -> list[Draft]:
    modules = (combinations, geometry, single, multi, measuring, random_scenes, files, large)
    drafts = [draft for module in modules for draft in module.drafts()]
    require_unique((draft.id for draft in drafts), "cases")
    return drafts
