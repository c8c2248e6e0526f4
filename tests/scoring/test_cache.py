import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from mpii_ref import read_people
from mpii_ref.io import cache as entries
from mpii_ref.io import decoding
from tests.scoring import files

PADDING = np.zeros(2**17)  # Only files of a megabyte are cached.


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MPII_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache/decoded"


@pytest.fixture
def decodings(monkeypatch):
    calls, decode = [], decoding.decode_isolated
    monkeypatch.setattr(decoding, "decode_isolated", lambda *given: calls.append(1) or decode(*given))
    return calls


def truth(path, x=7.0):
    people = files.people()
    people[0]["annorect"][0]["annopoints"]["point"][0]["x"] = x
    return files.mat(path, annolist=people, padding=PADDING)


def first_x(path):
    with decoding.reading(path) as arrays:
        return arrays["Annolist/points"][0, 0, 0]


def test_the_same_content_is_decoded_once(tmp_path, decodings):
    copy = tmp_path / "copy"
    copy.write_bytes(truth(tmp_path / "truth").read_bytes())
    assert (first_x(tmp_path / "truth"), first_x(copy), len(decodings)) == (7, 7, 1)


def test_a_change_that_keeps_the_size_and_the_date(tmp_path):
    path = truth(tmp_path / "truth")
    before = path.stat()
    assert first_x(path) == 7
    os.utime(truth(path, x=8.0), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (path.stat().st_size, first_x(path)) == (before.st_size, 8)


def test_other_code_decodes_again(tmp_path, decodings, monkeypatch):
    first_x(truth(tmp_path / "truth"))
    monkeypatch.setattr(entries, "_code_digest", lambda: b"the next release")
    assert (first_x(tmp_path / "truth"), len(decodings)) == (7, 2)


@pytest.mark.parametrize("damage", ["empty", "cut", "changed"])
def test_a_corrupt_entry_is_replaced(tmp_path, cache, decodings, damage):
    first_x(truth(tmp_path / "truth"))
    (entry,) = cache.iterdir()
    whole = entry.read_bytes()
    changed = whole.replace(np.float64(7).tobytes(), np.float64(9).tobytes())
    entry.write_bytes({"empty": b"", "cut": whole[:-99], "changed": changed}[damage])
    assert (first_x(tmp_path / "truth"), first_x(tmp_path / "truth"), len(decodings)) == (7, 7, 2)


def test_a_cache_that_cannot_be_written(tmp_path, cache, pred):
    cache.parent.touch()
    assert read_people(truth(tmp_path / "truth"), pred).gt[0, 0, 0] == 7


def test_runs_share_the_cache(mpii, tmp_path, cache, pred):
    path = truth(tmp_path / "truth", x=files.GT[0, 0, 0])
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: mpii("score", path, pred, "--format", "csv"), range(2)))
    assert all(f",{files.TOTAL}," in run.stdout for run in runs)
    assert len(list(cache.iterdir())) == 1


def test_old_entries_go(tmp_path, cache, monkeypatch):
    monkeypatch.setattr(entries, "KEPT_ENTRIES", 2)
    for x in range(3):
        first_x(truth(tmp_path / "truth", x))
    assert len(list(cache.iterdir())) == 2


def test_progress_shows_on_a_terminal_and_then_goes(run, tmp_path, pred, monkeypatch):
    assert run("score", truth(tmp_path / "piped", x=6.0), pred).err == ""
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    *shown, cleared, rest = run("score", truth(tmp_path / "truth"), pred).err.split("\r")[1:]
    shares = [int(line.removeprefix("reading truth").strip(" %")) for line in shown]
    assert len(set(shares)) > 2
    assert (cleared.strip(), rest) == ("", "")
