"""The removals that shrinking tries."""

from hypothesis import given, settings
from hypothesis import strategies as st

from conformance.cases.case import TIERS
from conformance.cases.figures import figure
from conformance.cases.scene import as_files, point_count
from conformance.cases.storage import scene_text
from conformance.fuzz.pruning import pruned
from conformance.fuzz.search import drafts
from mpii_ref.inputs import TASKS
from tools.drafts.scenes import but, people


@settings(max_examples=20)
@given(drafts(TASKS, TIERS), st.randoms())
def test_each_removal_gives_a_shorter_scene_and_leaves_the_original(draft, random):
    before, smaller = scene_text(draft.scene), list(pruned(draft.scene))
    for scene in random.sample(smaller, min(5, len(smaller))):
        assert len(scene_text(scene)) < len(before)
    assert scene_text(draft.scene) == before


def test_official_files_lose_one_point_at_a_time_and_no_rectangle():
    files = as_files(people(figure(unannotated=but(0, 1), absent=but(0))))
    smaller = list(pruned(files))
    assert [point_count(scene) for scene in smaller] == [2, 2, 2]
    assert len({scene_text(scene) for scene in smaller}) == 3
    assert all(len(entry["annorect"]) == 1 for scene in smaller for entry in scene.annolist + scene.pred)
