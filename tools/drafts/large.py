"""Cases of the benchmark's size, and crowded groups. Each is stored as a recipe."""

from collections.abc import Iterator

from conformance.cases.case import Draft
from conformance.cases.generated.recipe import Generator, Recipe
from mpii_ref.inputs import Task

_RULES = {"single": ("S5", "S6"), "multi": ("M7", "M8", "M9")}
_FALLING = "Accuracy and annotation fall along the rows, so that a lost, repeated or reweighted row shows."
_SIZES: list[tuple[Task, Generator, int, str]] = [
    ("single", "sparse", 128, "Batches of any power of two up to 128 are all full."),
    ("single", "sparse", 257, "Batches of any power of two up to 256 leave a last batch of one."),
    ("single", "sparse", 301, "Batches of 10, 12, 20, 25, 30, 50 or 100 leave a last batch of one."),
    ("single", "sparse", 1025, "Batches of any power of two up to 1,024 leave a last batch of one."),
    ("single", "dense", 7247, "As many people as the test set scores, with over 65,535 joints."),
    ("multi", "sparse", 64, "Batches of any power of two up to 64 are all full."),
    ("multi", "sparse", 101, "Batches of 10, 20, 25, 50 or 100 leave a last batch of one."),
    ("multi", "sparse", 257, "Batches of any power of two up to 256 leave a last batch of one."),
    ("multi", "sparse", 1025, "Batches of any power of two up to 1,024 leave a last batch of one."),
    (
        "multi",
        "dense",
        1758,
        "As many groups as the test set has, with over 4,096 necks, half of them true.",
    ),
]


def drafts() -> Iterator[Draft]:
    # With these seeds, deviations cost nearly what they do on the real files: see docs/benchmarks.md.
    why = "Synthetic, with the validation set's size, head sizes, missing joints and errors"
    yield _large("benchmark/validation", Recipe("single", "benchmark", 15781, 2958), f"{why}.")
    yield _large(
        "benchmark/validation", Recipe("multi", "benchmark", 16962, 350), f"{why}, scores and crowding."
    )
    for task, generator, size, why in _SIZES:
        yield _large(f"size/{size}", Recipe(task, generator, size, size), f"{why} {_FALLING}")
    crowds = {
        "14-people": (
            Recipe("multi", "many-people", 1, 14),
            "A group as large as the largest real one. Everybody is found, so any cap on people shows.",
        ),
        "130-people": (
            Recipe("multi", "many-people", 2, 130),
            "The first seven and the last seven of 130 people are found, so any cap on people shows.",
        ),
        "130-poses": (
            Recipe("multi", "many-poses", 3, 130),
            "Of 130 poses, the first, the last, the most and the least confident are true, so any cap shows.",
        ),
    }
    for name, (recipe, why) in crowds.items():
        yield Draft(f"multi/crowd/{name}", "core", ("M4", "M5", "M6"), why, recipe)
    why = "Tied scores keep their file order across many groups, which gathering batches by worker does not."
    yield Draft("multi/ties/350", "core", ("M7",), why, Recipe("multi", "tied-scores", 4, 350))


def _large(name: str, recipe: Recipe, why: str) -> Draft:
    return Draft(f"{recipe.task}/{name}", "core", _RULES[recipe.task], why, recipe)
