import re
from xml.etree import ElementTree

import numpy as np
import pytest

from conformance.answers import NoAnswer
from conformance.cases.figures import figure, group
from conformance.cases.scene import MultiScene, SingleScene, as_files
from conformance.cases.storage import all_recorded_cases
from conformance.deviations.catalogue import CATALOGUE
from conformance.reports.drawing import draw
from tools.drafts.scenes import people

SVG = "{http://www.w3.org/2000/svg}"
CROSS, DIAMOND, TRIANGLE = "l6 6m0-6l-6 6", "l7-7 7 7-7 7z", "h8l-4-7z"


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def symbols(svg, shape):
    """Those in the panels, not the legend's."""
    panels = ElementTree.fromstring(svg).findall(f"{SVG}svg")
    return sum(path.get("d", "").count(shape) for panel in panels for path in panel)


def assert_sound(svg):
    paths = [path.get("d") for path in ElementTree.fromstring(svg).iter(f"{SVG}path")]
    assert not re.search(r"nan|inf|\d{4}", " ".join(paths))
    assert len(svg) < 12_000


def test_verdicts_differ_in_shape():
    svg = draw(people(figure(miss=[0, 1, 6], absent=[2], unannotated=[3])))
    assert "10 of 13 correct" in texts(svg)
    assert (symbols(svg, CROSS), symbols(svg, TRIANGLE), symbols(svg, DIAMOND)) == (2, 1, 0)
    assert {"correct", "wrong", "not predicted", "not counted"} <= set(texts(svg))


def test_a_deviation_marks_what_it_changes():
    scene = people(figure({0: (18, 0)}, miss=[1]))
    svg = draw(scene, [CATALOGUE["head-segment"].example()])
    assert symbols(svg, DIAMOND) == 1
    assert "other threshold" in texts(svg)
    assert "other threshold" not in texts(draw(scene, [CATALOGUE["strict-threshold"].example()]))


def test_of_many_people_the_telling_ones_are_shown():
    shown = texts(draw(people(*[figure()] * 15, figure(miss=[0]))))
    assert {"Person 16", "Showing 4 of 16 people."} <= set(shown)


def test_groups_say_where_each_pose_went():
    first, second = figure(), figure(miss=[0]).moved(300)
    crowd = group([first, second], second.pose(), *[first.moved(600).pose()] * 5)
    assert {
        "pose 1 to person 2: 13/14",
        "pose 2 unmatched: 0/14",
        "showing 4 of 6 poses",
        "no pose, so not counted",
    } <= set(texts(draw(MultiScene([crowd, group([first])]))))


def test_text_of_the_scene_stays_out():
    scene = as_files(people(figure()))
    scene.annolist[0]["image"]["name"] = "<script>"
    assert draw(scene) == draw(people(figure()))


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1.7e308, -1.7e308, 1e15, 1e-320, 0])
@pytest.mark.parametrize("part", [np.s_[:], np.s_[:, 0], np.s_[..., ::2]])
def test_degenerate_numbers(value, part):
    for fields in (["gt"], ["pred"], ["head_box"], ["gt", "pred", "head_box"]):
        arrays = vars(people(figure()))
        for field in fields:
            arrays[field][part] = value
        assert_sound(draw(SingleScene(**arrays)))


def test_nothing_to_draw():
    assert draw(people()) == draw(MultiScene([])) == ""


def test_recorded_cases():
    for case in all_recorded_cases()[::4]:
        svg = draw(case.scene)
        if isinstance(case.expected, NoAnswer):
            assert svg == "", case.id
        elif case.expected.values[0] > 0:
            assert_sound(svg)
