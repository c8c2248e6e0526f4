"""Reading ends, leaves the caller's process as it was, and blames the file only when the file is at fault."""

import os
import subprocess
import sys
import threading
from contextlib import contextmanager, nullcontext

import h5py
import numpy as np
import pytest
from scipy.sparse import eye

import mpii_ref
from mpii_ref.io import isolation
from mpii_ref.io.containers import csv_text, hdf5, mat
from mpii_ref.io.faults import DecoderError
from mpii_ref.official import annolist
from tests.scoring import files

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and signals")


@contextmanager
def another_thread(lock=nullcontext()):  # noqa: B008
    holding, done = threading.Event(), threading.Event()

    def hold():
        with lock:
            holding.set()
            done.wait()

    thread = threading.Thread(target=hold)
    thread.start()
    holding.wait()
    try:
        yield
    finally:
        done.set()
        thread.join()


@pytest.fixture(params=["forked", "new interpreter"])
def decode(request, tmp_path):
    def decode(order, advance=lambda _: None):
        (tmp_path / "order").write_bytes(order)
        threads = nullcontext() if request.param == "forked" else another_thread()
        with threads, (tmp_path / "order").open("rb") as source:
            isolation.decode_isolated("tests.scoring.decoders", source, advance)

    return decode


def test_a_lock_that_another_thread_holds_is_not_inherited(tmp_path, gt):
    pred = files.hdf5(tmp_path / "pred", preds=files.PRED)
    with another_thread(h5py._objects.phil):
        people = mpii_ref.read_people(gt, pred)
    np.testing.assert_array_equal(people.gt, files.GT)
    np.testing.assert_array_equal(people.pred, files.PRED)


def test_a_child_that_waits_is_ended(decode):
    with pytest.raises(mpii_ref.InputError, match="did not finish"):
        decode(b"wait briefly")


def test_an_interrupt_ends_the_child(decode):
    def interrupt(child):
        if child:
            children.append(child)
            raise KeyboardInterrupt

    children = []
    with pytest.raises(KeyboardInterrupt):
        decode(b"wait", interrupt)
    with pytest.raises(ProcessLookupError):
        os.kill(children[0], 0)


def test_a_crash_is_the_file_s_fault_and_an_error_of_ours_is_not(decode):
    with pytest.raises(mpii_ref.InputError, match="crashed"):
        decode(b"crash")
    with pytest.raises(DecoderError, match="KeyError"):
        decode(b"fail")


@pytest.mark.parametrize(
    ("module", "function", "write"),
    [
        (annolist, "_read_position", files.release),
        (mat, "_describe", files.release),
        (hdf5, "_values", files.newell),
        (csv_text, "_column", lambda path: files.table(path, files.label_rows())),
    ],
)
@pytest.mark.parametrize("error", [ValueError, TypeError])
def test_our_bug_is_not_called_damage(refusal, monkeypatch, tmp_path, pred, module, function, write, error):
    def fail(*_):
        raise error("planted")

    monkeypatch.setattr(threading, "active_count", lambda: 1)  # Only a forked child has the planted bug.
    monkeypatch.setattr(module, function, fail)
    line = refusal("score", write(tmp_path / "truth"), pred)
    assert "planted" in line
    assert "a bug in mpii-conformance" in line
    assert "damaged" not in line


def places(tree):
    """Each field of the first record, at every depth."""
    for key, value in (tree[0] if isinstance(tree, list) else tree).items():
        yield (tree[0] if isinstance(tree, list) else tree), key
        if isinstance(value, dict) or (isinstance(value, list) and isinstance(value[0], dict)):
            yield from places(value)


@pytest.mark.parametrize(
    "odd", ["text", ("a", [1]), {"a": 1}, [1, np.nan], np.array([[1j]]), "sparse"], ids=str
)
def test_no_odd_field_is_called_our_bug(tmp_path, monkeypatch, odd):
    from scipy.io import savemat

    from tests import matlab

    plain = matlab.to_matlab
    monkeypatch.setattr(
        matlab,
        "to_matlab",
        lambda value: eye(2).tocsc() if value is odd and str(odd) == "sparse" else plain(value),
    )
    record = {
        "annolist": files.people()[:1],
        "img_train": [1],
        "single_person": ([1],),
        "act": [{"cat_name": "a"}],
    }
    refused = 0
    for owner, key in list(places(record)):
        kept, owner[key] = owner[key], odd
        savemat(tmp_path / "odd.mat", {"RELEASE": plain(record)})
        owner[key] = kept
        try:
            mpii_ref.io.load_truth(tmp_path / "odd.mat")
        except mpii_ref.InputError:
            refused += 1
    assert refused >= 5


_FILTERS = """
import sys, warnings
from concurrent.futures import ThreadPoolExecutor
import mpii_ref
before = list(warnings.filters)
with ThreadPoolExecutor() as pool:
    list(pool.map(mpii_ref.read_truth, sys.argv[1:]))
after_threads = list(warnings.filters)
list(map(mpii_ref.read_truth, sys.argv[1:]))
print(before == after_threads == warnings.filters)
"""


def test_the_caller_s_warning_filters_stay(tmp_path):
    """In a new process, since the first import of SciPy is one way to change them."""
    paths = [files.TRUTH_WRITERS[kind](tmp_path / kind) for kind in ("annolist", "newell", "hrnet")]
    assert subprocess.check_output([sys.executable, "-c", _FILTERS, *paths], text=True) == "True\n"
