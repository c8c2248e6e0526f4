"""The designs of the corpus. A released id keeps its scene for good: add a case, and change none."""

from conformance._cases.case import Design
from conformance._cases.designs import combinations, files, geometry, multi, random_scenes, rulers, single


def all_designs() -> list[Design]:
    modules = (combinations, geometry, single, multi, rulers, random_scenes, files)
    return [design for module in modules for design in module.designs()]
