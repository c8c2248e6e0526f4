"""The removals that shrinking tries."""

from hypothesis import given, settings
from hypothesis import strategies as st

from conformance._cases.case import TIERS
from conformance._cases.designs.figures import but, figure, people
from conformance._cases.storage import scene_text
from conformance._fuzz.generation import designs
from conformance._fuzz.pruning import pruned
from conformance._scenes import TASKS, as_files, point_count


@settings(max_examples=20)
@given(designs(TASKS, TIERS), st.randoms())
def test_each_removal_gives_a_shorter_scene_and_leaves_the_original(design, random):
    before, smaller = scene_text(design.scene), list(pruned(design.scene))
    for scene in random.sample(smaller, min(5, len(smaller))):
        assert len(scene_text(scene)) < len(before)
    assert scene_text(design.scene) == before


def test_official_files_lose_one_point_at_a_time_and_no_rectangle():
    files = as_files(people(figure(unannotated=but(0, 1), absent=but(0))))
    smaller = list(pruned(files))
    assert [point_count(scene) for scene in smaller] == [2, 2, 2]
    assert len({scene_text(scene) for scene in smaller}) == 3
    assert all(len(entry["annorect"]) == 1 for scene in smaller for entry in scene.annolist + scene.pred)
