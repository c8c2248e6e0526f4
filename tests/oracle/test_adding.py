"""Verifying and keeping a copy of the toolkit. A made-up toolkit stands in for the real one."""

import hashlib
import zipfile

import pytest

from matlab_eval import toolkit
from mpii_ref import InputError

FILES = {"evaluatePCKh.m": b"first\n  second", "helper.m": b"third", "groups.mat": b"\x00\r\n\x01 "}


@pytest.fixture(autouse=True)
def kept(tmp_path, monkeypatch):
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in FILES.items()}
    monkeypatch.setattr(toolkit, "known_hashes", lambda: hashes)
    monkeypatch.setenv("MPII_CACHE", str(tmp_path / "deep" / "cache"))
    monkeypatch.delenv("MPII_TOOLKIT", raising=False)
    return tmp_path / "deep" / "cache" / "toolkit"


def as_folder(path, files, prefix=""):
    (path / prefix).mkdir(parents=True)
    for name, content in files.items():
        (path / prefix / name).write_bytes(content)
    return path


def as_zip(path, files, prefix=""):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(prefix + name), content, zipfile.ZIP_DEFLATED)
    return path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("prefix", ["", "repository/eval/"])
@pytest.mark.parametrize("pack", [as_folder, as_zip])
def test_the_known_files_are_kept_and_no_others(tmp_path, kept, pack, prefix):
    source = pack(tmp_path / "copy", FILES | {"getExpParams.m": b"mine", "README": b"hello"}, prefix)
    assert toolkit.add(source) == kept
    assert contents(kept) == toolkit.installed() == FILES


@pytest.mark.parametrize("text", [b"first\r\n  second\r\n", b"first\r  second", b"first \t\n  second\n\n"])
def test_line_ends_and_trailing_white_space_do_not_matter(tmp_path, kept, text):
    toolkit.add(as_zip(tmp_path / "copy", FILES | {"evaluatePCKh.m": text}))
    assert (kept / "evaluatePCKh.m").read_bytes() == text


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (FILES | {"helper.m": b"thirds"}, "toolkit: helper.m differs. "),
        (FILES | {"evaluatePCKh.m": b"first second"}, "toolkit: evaluatePCKh.m differs. "),
        (FILES | {"groups.mat": b"\x00\n\x01"}, "toolkit: groups.mat differs. "),
        ({"evaluatePCKh.m": FILES["evaluatePCKh.m"]}, "helper.m is missing, groups.mat is missing"),
        ({"helper.m": b"third"}, "holds no evaluatePCKh.m"),
        (FILES | {"helper.m": bytes(5 << 20)}, "too large"),
    ],
)
def test_a_fault_is_named_and_the_kept_copy_stays(tmp_path, kept, files, message):
    toolkit.add(as_zip(tmp_path / "good", FILES))
    with pytest.raises(InputError, match=message):
        toolkit.add(as_zip(tmp_path / "bad", files))
    assert contents(kept) == FILES


@pytest.mark.parametrize("prefix", ["../", "../../../", "..\\..\\", "{tmp}/"])
def test_a_zip_has_no_say_in_where_files_land(tmp_path, kept, monkeypatch, prefix):
    (work := tmp_path / "a" / "b" / "c").mkdir(parents=True)
    monkeypatch.chdir(work)
    files = FILES | {"../stray.m": b"x", "stray.m": b"x"}
    toolkit.add(source := as_zip(work / "copy.zip", files, prefix.format(tmp=tmp_path)))
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == {source, *map(kept.joinpath, FILES)}


def test_a_damaged_zip_is_refused_or_gives_the_right_files(tmp_path):
    path = as_zip(tmp_path / "copy.zip", FILES)
    whole, refused = path.read_bytes(), 0
    flipped = [
        whole[:at] + bytes([whole[at] ^ bit]) + whole[at + 1 :]
        for at in range(len(whole))
        for bit in (4, 128)
    ]
    for damaged in [*flipped, *(whole[:length] for length in range(0, len(whole), 7))]:
        path.write_bytes(damaged)
        try:
            assert toolkit.verified(path) == FILES
        except InputError:
            refused += 1
    assert refused > len(whole) / 2


def test_a_missing_source_is_named(tmp_path):
    with pytest.raises(InputError, match=r"nothing\.zip .*No such file"):
        toolkit.add(tmp_path / "nothing.zip")


def test_a_kept_file_that_was_edited_is_noticed_and_adding_repairs_it(tmp_path, kept):
    toolkit.add(source := as_zip(tmp_path / "copy", FILES))
    (kept / "helper.m").write_bytes(b"edited")
    with pytest.raises(InputError, match=r"helper\.m differs"):
        toolkit.installed()
    toolkit.add(source)
    assert toolkit.installed() == FILES


@pytest.mark.parametrize("pack", [as_folder, as_zip])
def test_mpii_toolkit_overrides_the_cache(tmp_path, kept, monkeypatch, pack):
    monkeypatch.setenv("MPII_TOOLKIT", str(pack(tmp_path / "own", FILES)))
    assert toolkit.installed() == FILES
    assert not kept.exists()


def test_adding_fills_the_folder_in_mpii_toolkit_but_overwrites_no_edit(tmp_path, monkeypatch):
    source, own = as_zip(tmp_path / "copy", FILES), tmp_path / "own"
    monkeypatch.setenv("MPII_TOOLKIT", str(own))
    assert contents(toolkit.add(source)) == contents(own) == FILES
    (own / "helper.m").write_bytes(b"edited")
    with pytest.raises(InputError, match=r"helper\.m would be overwritten"):
        toolkit.add(source)
    assert (own / "helper.m").read_bytes() == b"edited"
