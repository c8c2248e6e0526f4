"""The metrics on the real files, beside each peer."""

from functools import partial

import pytest

import mpii_ref
from benchmarks import peers
from benchmarks.timing import against
from matlab_eval import Oracle

pytestmark = pytest.mark.data


@pytest.fixture
def oracle():
    with Oracle() as oracle:
        yield oracle


@pytest.fixture
def race(in_turns, report, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def race(work, ours, peer, target, turns, calls_per_turn):
        total = ours().total

        def peer_seconds():
            seconds, peer_total = peer()
            assert peer_total == pytest.approx(total, abs=1e-4), "the peer did other work"
            return seconds

        our_time, peer_time = in_turns(ours, peer_seconds, turns, calls_per_turn)
        report(work, against(our_time, peer_time), peer_time / our_time, "at least", target)

    return race


@pytest.fixture
def pckh(people):
    return partial(mpii_ref.pckh, people.gt, people.pred, people.head_size)


@pytest.fixture
def average_precision(groups):
    return partial(mpii_ref.average_precision, groups)


def test_pckh_beside_mmeval(race, pckh, people):
    race("PCKh: speed over mmeval's", pckh, peers.mmeval(people), 100, turns=15, calls_per_turn=10)


def test_pckh_beside_hrnet(race, pckh, people):
    race("PCKh: speed over HRNet's", pckh, peers.hrnet(people), 10, turns=200, calls_per_turn=1)


@pytest.mark.live
def test_pckh_beside_the_toolkit(race, pckh, people, oracle):
    peer = peers.toolkit_single(oracle, people)
    race("PCKh: speed over the toolkit's", pckh, peer, 1000, turns=3, calls_per_turn=20)


def test_ap_beside_poseval(race, average_precision, group_arrays):
    peer = peers.poseval(group_arrays)
    race("AP: speed over poseval's", average_precision, peer, 250, turns=10, calls_per_turn=10)


@pytest.mark.live
def test_ap_beside_the_toolkit(race, average_precision, group_arrays, oracle):
    peer = peers.toolkit_multi(oracle, group_arrays)
    race("AP: speed over the toolkit's", average_precision, peer, 1000, turns=3, calls_per_turn=20)
