"""The code that docs/training.md shows for HRNet and mmpose, run with stand-ins for their surroundings."""

import re
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

import mpii_ref
from tests.scoring import files

PAGE = (Path(__file__).parents[2] / "docs/training.md").read_text(encoding="utf-8")


def shown(heading):
    return re.search(rf"## {heading}\n.*?```python\n(.*?)```", PAGE, re.S)[1]


def test_in_hrnet(tmp_path):
    (tmp_path / "annot").mkdir()
    files.hrnet(tmp_path / "annot/valid.json")
    batches, logger = iter(files.PRED[:, None] - 1), Mock()
    names = {
        "mpii_ref": mpii_ref,
        "os": sys.modules["os"],
        "logger": logger,
        "output": Mock(),
        "c": 0,
        "s": 0,
    }
    names |= {"config": SimpleNamespace(DATASET=SimpleNamespace(ROOT=tmp_path)), "idx": 0, "num_images": 1}
    names |= {"val_loader": [range(4)] * 5, "get_final_preds": lambda *_: (next(batches), None)}
    exec(shown("In HRNet"), names)
    assert logger.info.call_args.args[1] == pytest.approx(files.TOTAL)


def test_in_mmpose(tmp_path, monkeypatch):
    registry = SimpleNamespace(register_module=lambda: lambda metric: metric)
    monkeypatch.setitem(sys.modules, "mmpose.registry", SimpleNamespace(METRICS=registry))
    monkeypatch.setitem(sys.modules, "mmengine.evaluator", SimpleNamespace(BaseMetric=object))
    exec(shown("In mmpose"), names := {})
    metric = names["OfficialPCKh"](files.hrnet(tmp_path / "mpii_val.json"))
    metric.results = []
    metric.process(
        None, [{"id": row, "pred_instances": {"keypoints": files.PRED[[row]]}} for row in np.arange(6) % 5]
    )
    assert metric.compute_metrics(metric.results)["PCKh"] == pytest.approx(files.TOTAL)
