import pytest

from tests import slow_share

TESTS = [f"test[{number}]" for number in range(1000)]


@pytest.fixture
def drawn(monkeypatch):
    def draw(share, seed):
        monkeypatch.setenv("MPII_SLOW", share)
        monkeypatch.setenv("MPII_SEED", str(seed))
        return set(filter(slow_share.is_drawn, TESTS))

    return draw


def test_a_seed_repeats_its_draw_and_the_seeds_reach_every_test(drawn):
    assert drawn("0.25", 1) == drawn("0.25", 1)
    assert 200 < len(drawn("0.25", 1)) < 300
    assert set().union(*(drawn("0.25", seed) for seed in range(40))) == set(TESTS)


def test_a_weight_multiplies_the_chance(drawn):
    often = drawn("0.5", 1)
    drawn("0.125", 1)
    assert {test for test in TESTS if slow_share.is_drawn(test, weight=4)} == often


def test_none_or_all(drawn):
    assert (drawn("0", 1), drawn("1", 1)) == (set(), set(TESTS))


@pytest.mark.parametrize("share", ["yes", "10", "nan"])
def test_what_is_no_share_is_refused(drawn, share):
    with pytest.raises(ValueError, match="from 0 to 1"):
        drawn(share, 1)
