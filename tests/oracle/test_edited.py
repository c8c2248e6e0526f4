"""Edited copies of the toolkit. Each is made by wrapping a function by its name, without reading it."""

import pytest

import conformance
from conformance.checking import verdicts_of
from conformance.evaluators import Launch, open_evaluator
from conformance.selection import Selection
from matlab_eval import toolkit
from mpii_ref import InputError

pytestmark = pytest.mark.live

ONLY_SINGLE = (
    "evaluatePCKh",
    "getDistPCKh",
    "computePCK",
    "genTablePCK",
    "area_under_curve",
    "annolist2matrix",
)
FIRST_POINTS = """
for image = 1:numel(varargin{%(at)d})
  for rect = 1:numel(varargin{%(at)d}(image).annorect)
    points = varargin{%(at)d}(image).annorect(rect).annopoints.point;
    varargin{%(at)d}(image).annorect(rect).annopoints.point = points(1:min(16, end));
  end
end
"""
BY_POSITION = """
for image = 1:numel(varargin{%(at)d})
  rects = varargin{%(at)d}(image).annorect;
  [~, order] = sort(arrayfun(@(rect) rect.objpos.x, rects), '%(way)s');
  varargin{%(at)d}(image).annorect = rects(order);
end
"""
SORTED_MEMBERS = "varargout{2} = cellfun(@sort, varargout{2}, 'UniformOutput', false);"


@pytest.fixture
def copy(tmp_path):
    for name, content in toolkit.installed().items():
        (tmp_path / name).write_bytes(content)
    return tmp_path


def wrap(folder, name, before="", after=""):
    (folder / f"{name}.m").rename(folder / f"inner_{name}.m")
    call = f"[varargout{{1:nargout}}] = inner_{name}(varargin{{:}});"
    (folder / f"{name}.m").write_text(
        f"function varargout = {name}(varargin)\n{before}\n{call}\n{after}\nend\n"
    )


def outcomes(source, *patterns):
    """Without a diagnosis, for which the whole corpus would be asked."""
    with open_evaluator("toolkit", Launch(source=source)) as evaluator:
        cases = Selection(patterns=patterns).cases_for(evaluator.identity)
        return {verdict.case.id: verdict.outcome for verdict in verdicts_of(evaluator, cases)}


def test_a_copy_that_reads_only_the_first_16_points_fails(copy):
    wrap(copy, "annolist2matrix", before=FIRST_POINTS % {"at": 1})
    wrap(copy, "assignGTmulti", before=FIRST_POINTS % {"at": 1} + FIRST_POINTS % {"at": 2})
    assert outcomes(copy, "*/long-list/*", "*/points/any-order") == {
        f"{task}/{name}": outcome
        for task in ("single", "multi")
        for name, outcome in {
            "long-list/truth": "wrong",
            "long-list/prediction": "wrong",
            "points/any-order": "pass",
        }.items()
    }


@pytest.mark.parametrize(
    ("function", "edit", "caught_by"),
    [
        ("getMultiPersonGroups", {"after": SORTED_MEMBERS}, "members"),
        pytest.param(
            "assignGTmulti",
            {"before": BY_POSITION % {"at": 2, "way": "descend"}},
            "members",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "assignGTmulti",
            {"before": BY_POSITION % {"at": 1, "way": "ascend"}},
            "poses",
            marks=pytest.mark.slow,
        ),
    ],
    ids=["members by index", "people by position", "poses by position"],
)
def test_a_copy_that_sorts_a_groups_rectangles_fails(copy, function, edit, caught_by):
    wrap(copy, function, **edit)
    found = outcomes(copy, f"multi/order/{caught_by}", "multi/groups/entry-per-group")
    assert found == {f"multi/order/{caught_by}": "wrong", "multi/groups/entry-per-group": "pass"}


def test_a_copy_with_only_the_multi_person_files_is_checked_in_that_task(copy):
    for name in ONLY_SINGLE:
        (copy / f"{name}.m").unlink()
    assert conformance.check("toolkit", source=copy, task="multi", case=["multi/order"]).conforms
    with pytest.raises(InputError, match=r"has no evaluatePCKh\.m.*Add --task multi"):
        conformance.check("toolkit", source=copy)


def test_a_copy_whose_entry_point_takes_no_arguments_gets_no_verdict(copy):
    (copy / "evaluatePCKh.m").write_text("function evaluatePCKh()\nend\n")
    (copy / "make_labels.py").write_text('savemat("gt.mat", {"pos_gt_src": joints, "headboxes_src": boxes})')
    for evaluator, source in (("toolkit", copy), (copy, None)):
        with pytest.raises(InputError, match=r"in the single task.*too many inputs\nAdd --task multi"):
            conformance.check(evaluator, source=source)
