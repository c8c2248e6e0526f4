"""Damaged and oversized files get the clean error, quickly, whatever they do to the libraries."""

import io
import os
import struct
import subprocess
import sys
import warnings
import zipfile
import zlib

import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mpii_ref
from tests.scoring import files, mat_writer
from tests.scoring.files import PRED

linux = pytest.mark.skipif(sys.platform != "linux", reason="caps on memory need Linux")

WRITERS = {f"truth-{name}": write for name, write in files.TRUTH_WRITERS.items()}
WRITERS |= {name: lambda path, write=write: write(path, PRED) for name, write in files.ARRAY_WRITERS.items()}
WRITERS["submission"] = lambda path: files.mat(path, pred=files.submission())
# Headers come first, so small places are as likely as all others together.
PLACES = st.integers(0, 400) | st.integers(0, 2**16)


@pytest.mark.slow(weight=3)
@pytest.mark.parametrize("kind", WRITERS)
def test_any_damage_gives_a_result_or_the_clean_error(tmp_path, gt, pred, kind):
    path = WRITERS[kind](tmp_path / "damaged")
    whole = path.read_bytes()

    @settings(max_examples=12)
    @given(
        st.lists(st.tuples(PLACES, st.binary(min_size=1, max_size=4)), min_size=1, max_size=4),
        st.none() | PLACES,
    )
    def check(changes, end):
        content = bytearray(whole)
        for place, garbage in changes:
            at = place % len(whole)
            content[at : at + len(garbage)] = garbage
        path.write_bytes(content if end is None else content[: end % len(whole)])
        assert outcome(*((path, pred) if kind.startswith("truth") else (gt, path))).isprintable()

    check()


def outcome(gt, pred):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", mpii_ref.InputWarning)
        try:
            people = mpii_ref.read_people(gt, pred)
        except mpii_ref.InputError as error:
            complaint = str(error)
        else:
            return str(mpii_ref.pckh(people.gt, people.pred, people.head_size).total)
    assert complaint.startswith((f"{gt}: ", f"{pred}: "))
    return complaint


@pytest.mark.slow(weight=3)
@pytest.mark.parametrize("kind", WRITERS)
def test_a_cut_off_file_is_never_scored(tmp_path, gt, pred, kind):
    path = WRITERS[kind](tmp_path / "cut")
    whole = path.read_bytes()
    for end in np.linspace(1, len(whole) - 1, 4).astype(int):
        path.write_bytes(whole[:end])
        assert outcome(*((path, pred) if kind.startswith("truth") else (gt, path))).startswith(f"{path}: ")


def mat_file(path, variable):
    path.write_bytes(mat_writer.HEADER + variable)


def unknown_data_type(path):
    """SciPy looks the type up without a check, and crashes."""
    mat_file(path, mat_writer.matrix(mat_writer.DOUBLE, (1, 1), mat_writer.element(0, bytes(8)), "preds"))


def deep_nesting(path):
    """SciPy recurses until the stack ends."""
    level = mat_writer.matrix(mat_writer.CELL, (1, 1), b"")[8:]
    depth = 100_000
    inner = b"".join(struct.pack("<II", 14, 48 * left) + level for left in range(depth, 0, -1)) + bytes(
        [14] + [0] * 7
    )
    mat_file(path, mat_writer.matrix(mat_writer.CELL, (1, 1), inner, "groups"))


def huge_inner_cell(path):
    inner = mat_writer.matrix(mat_writer.CELL, (40_000, 40_000), b"")
    mat_file(path, mat_writer.matrix(mat_writer.CELL, (1, 1), inner, "groups"))


def mat_bomb(path):
    deflater = zlib.compressobj()
    first, again = (deflater.compress(bytes(2**22)) + deflater.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    packed = first + again * 2000
    mat_file(path, struct.pack("<II", 15, len(packed)) + packed)


def npz_bomb(path):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("preds.npy", b"")
        archive.infolist()[0].file_size = 2**31 - 1
    path.write_bytes(stream.getvalue())


def huge_npy(path):
    with path.open("wb") as stream:
        np.lib.format.write_array_header_1_0(
            stream, {"descr": "<f8", "fortran_order": False, "shape": (10**9, 16, 2)}
        )


def huge_hdf5(path, rows=10**9, names=("preds",)):
    with h5py.File(path, "w") as file:
        for name in names:
            file.create_dataset(name, (rows, 16, 2), dtype="f8", chunks=(10, 16, 2))


def huge_file(path):
    with path.open("wb") as stream:
        stream.truncate(2**29 + 1)


def endless_hdf5(path):
    """A heap object of no size, which HDF5 steps over for ever."""
    whole = files.hdf5(path, preds=PRED, imgname=np.array(["a.jpg"], dtype=h5py.string_dtype())).read_bytes()
    heap = whole.index(b"GCOL")
    path.write_bytes(whole[: heap + 16] + bytes(16) + whole[heap + 32 :])


HOSTILE = {
    unknown_data_type: "damaged",
    deep_nesting: "damaged",
    endless_hdf5: "damaged",
    huge_inner_cell: "more memory than its size explains",
    mat_bomb: "unpacks to more than the limit of 512 MiB",
    npz_bomb: "unpacks to more than the limit of 512 MiB",
    huge_npy: "over the limit of 50,000,000",
    huge_hdf5: "over the limit of 50,000,000",
    huge_file: "larger than the limit of 512 MiB",
}


# One process for all the files, since starting it takes longer than any refusal.
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (800 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from conformance.cli import main
gt, *paths = sys.argv[1:]
for path in paths:
    sys.argv[1:] = "score", gt, path
    try:
        main()
    except SystemExit as stop:
        print(stop.code)
"""


@pytest.mark.slow(weight=3)
@linux
def test_refusal_under_a_cap_on_memory_and_time(tmp_path, gt):
    paths = [tmp_path / write.__name__ for write in HOSTILE]
    for write, path in zip(HOSTILE, paths, strict=True):
        write(path)
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    ended = subprocess.run(
        [sys.executable, "-c", CAPPED, gt, *paths], capture_output=True, text=True, env=one_thread
    )
    assert ended.stdout.split() == ["2"] * len(paths), ended.stderr
    for line, path, cause in zip(ended.stderr.splitlines(), paths, HOSTILE.values(), strict=True):
        assert line.startswith(f"error: {path}: ")
        assert cause in line


def test_many_arrays_count_together(refusal, tmp_path, gt):
    huge_hdf5(tmp_path / "many", rows=10**6, names="abc")
    assert "unpacks to more than" in refusal("score", gt, "many")


@pytest.mark.parametrize(
    ("per_group", "cause"), [([10_001], "group 1 has 10,001 poses"), ([9000], "2,700,000 pairs")]
)
def test_poses_per_group(refusal, tmp_path, per_group, cause):
    crowd = [{"annorect": [{"x1": 0}] * 300}]
    poses = files.npz(tmp_path / "poses", preds=np.ones((sum(per_group), 16, 3)), poses_per_group=per_group)
    assert cause in refusal("score", files.mat(tmp_path / "truth", annolist=crowd), poses, "--task", "multi")
