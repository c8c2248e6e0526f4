"""Which files an output may replace."""

import stat

import pytest
from matplotlib.figure import Figure

from mpii_ref import InputError
from mpii_ref.io import require_writable, write_text

# How our reports begin, from release 0.1.0 on.
RELEASED = {
    "html": '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
    '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    '<meta name="mpii-report-version" content="1">\n',
    "junit": '<?xml version="1.0" encoding="utf-8"?>\n<testsuites name="mpii-conformance">\n',
    "markdown": "## Evaluator a.py:pckh\n\n- Total is 6.09 too high.\n\nIt does not conform. 19 of 19 cases",
    "verify": "## Numbers of run.log\n\nTotal is not official: it printed 88.0.",
    "check": '[{"format_version": 1, "suite_version": "0.1.0", "name": "a.py:pckh"',
    "score": '[{"format_version": 1, "name": "a", "file": "a.npy", "total": 88.4, "signature": "pckh',
    "groups": "format_version,group,image,x1,y1,x2,y2,scale\n1,0,a.jpg,1,2,3,4,5\n",
    "svg": '<?xml version="1.0"?>\n<svg><text>Normalised distance</text><text>Detection rate, %</text></svg>',
}
OTHERS = {
    "source": "# Checked with mpii-conformance\ndef pckh(gt, pred, head_box): ...\n",
    "page": "<!doctype html>\n<title>MPII conformance report</title>\n",
    "pytest": '<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests">',
    "notes": "## Evaluator notes\n\nIt is slow.\n",
    "counts": "## Numbers of people\n\nThere are 2,958.\n",
    "pasted": "# Results\n\n" + RELEASED["markdown"],
    "added-to": RELEASED["markdown"] + "\n\n## What we did about it\n",
    "baseline": '{\n "format": "mpii-baseline",\n "version": 1,\n',
    "labels": "image,x1,y1,x2,y2,scale\n",
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "out"


@pytest.mark.parametrize("kind", RELEASED)
def test_only_a_report_replaces_a_report(path, kind):
    path.write_text(RELEASED[kind])
    require_writable(path, [], report=True)
    with pytest.raises(InputError, match="--force"):
        require_writable(path, [])


@pytest.mark.parametrize("kind", OTHERS)
def test_any_other_file_needs_force(path, kind):
    path.write_text(OTHERS[kind])
    with pytest.raises(InputError, match=r"out: it exists.*--force"):
        require_writable(path, [], report=True)
    require_writable(path, [], force=True)


@pytest.mark.parametrize("form", ["png", "pdf", "svg"])
def test_a_plot_is_known_by_its_creator(path, form):
    Figure(figsize=(1, 1)).savefig(path, format=form, metadata={"Creator": "mpii-conformance"})
    require_writable(path, [], report=True)
    Figure(figsize=(1, 1)).savefig(path, format=form)
    with pytest.raises(InputError, match="--force"):
        require_writable(path, [], report=True)


def test_an_empty_file_holds_nothing_to_lose(path):
    path.touch()
    require_writable(path, [])


def test_an_input_is_kept_even_by_force(path, tmp_path):
    path.write_text(RELEASED["groups"])
    (tmp_path / "link").symlink_to(path)
    with pytest.raises(InputError, match="also an input"):
        require_writable(tmp_path / "link", [None, path], force=True, report=True)


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_replaced_file_keeps_its_mode(path, mode):
    path.write_text("old")
    path.chmod(mode)
    write_text(path, "new")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", mode)


def test_convert_keeps_labels_that_it_was_not_given(run, refusal, gt, pred):
    before = gt.read_bytes()
    assert "--force" in refusal("convert", pred, gt, "--to", "mat")
    assert gt.read_bytes() == before
    assert run("convert", pred, gt, "--to", "mat", "--force").status == 0
    assert gt.read_bytes() != before
