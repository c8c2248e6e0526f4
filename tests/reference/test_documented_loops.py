"""The code that docs/training.md shows for HRNet and mmpose, run with stand-ins for their surroundings."""

import re
import sys
import textwrap
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from conformance import mpii_pckh
from tests.scoring import files

PAGE = (Path(__file__).parents[2] / "docs/training.md").read_text(encoding="utf-8")


def shown(heading):
    return re.findall(r"```python\n(.*?)```", PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0], re.S)


def test_in_hrnet(monkeypatch):
    monkeypatch.setitem(sys.modules, "mpii_pckh", mpii_pckh)
    (lines,) = shown("In HRNet")
    exec("def evaluate(gt_dict, preds, name_value):\n" + textwrap.indent(lines, "    "), names := {})
    table, best_by = names["evaluate"](files.tompson_variables(), files.PRED, {})
    assert table["Official"] == best_by == pytest.approx(files.TOTAL)


def test_in_mmpose(tmp_path, monkeypatch):
    registry = SimpleNamespace(register_module=lambda: lambda metric: metric)
    monkeypatch.setitem(sys.modules, "mmpose.registry", SimpleNamespace(METRICS=registry))
    monkeypatch.setitem(sys.modules, "mmengine.evaluator", SimpleNamespace(BaseMetric=object))
    exec("".join(shown("In mmpose")), names := {})
    assert names["test_evaluator"] == names["val_evaluator"]
    metric = names[names["val_evaluator"]["type"]](files.hrnet(tmp_path / "mpii_val.json"))
    metric.results = []
    metric.process(
        None, [{"id": row, "pred_instances": {"keypoints": files.PRED[[row]]}} for row in np.arange(6) % 5]
    )
    # mmengine puts a prefix before each key, and mmpose's configs look for "PCK" alone.
    assert not hasattr(metric, "default_prefix")
    assert metric.compute_metrics(metric.results)["PCK"] == pytest.approx(files.TOTAL)
