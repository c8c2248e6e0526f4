"""Every metric takes what models and data loaders give, and scores it as it scores plain arrays."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import mpii_ref
from tests.reference.test_meters import GT, PRED, SIZE, assert_same

# Whole numbers below 256, which bfloat16 holds exactly.
GT, PRED = (GT / 3).round(), (PRED / 3).round()
SIZE = (SIZE / 3).round()
ANNOTATED = ~np.isnan(GT[..., 0])
ZEROED = np.nan_to_num(GT)
SCORED = np.dstack([PRED, np.ones((50, 16))])
BOXES = np.tile([0.0, 0, 9, 12], (50, 1))


def metered(gt, pred, mask=None, origin=1):
    meter = mpii_ref.PCKhMeter(origin=origin)
    meter.update(gt, pred, SIZE, mask)
    return meter.compute()


METRICS = {
    name: partial(getattr(mpii_ref, name), threshold=0.05)
    for name in ("pckh_segment", "pck_box", "pck_torso", "pcp", "pcpm")
}
METRICS |= {"pckh": partial(mpii_ref.pckh, head_size=SIZE), "meter": metered}


class Tensor:
    """Like PyTorch's, it gives up its values only without gradients, off the GPU and in a type of NumPy's."""

    def __init__(self, values, obstacles=frozenset({"gradients", "gpu", "bfloat16"})):
        self.values, self.obstacles = values, obstacles
        self.dtype = "torch.bfloat16" if "bfloat16" in obstacles else "torch.float32"

    def detach(self):
        return Tensor(self.values, self.obstacles - {"gradients"})

    def cpu(self):
        return Tensor(self.values, self.obstacles - {"gpu"})

    def float(self):
        return Tensor(self.values, self.obstacles - {"bfloat16"})

    def numpy(self):
        assert not self.obstacles
        return self.values


def masked(points):
    return np.ma.array(np.nan_to_num(points).astype(int), mask=np.isnan(points))


FORMS = {
    "masked arrays": (masked(GT), masked(PRED), {}),
    "lists of masked rows": (list(masked(GT)), list(masked(PRED)), {}),
    "mask": (ZEROED, PRED, {"mask": ANNOTATED}),
    "target weights": (ZEROED, PRED, {"mask": 1.5 * ANNOTATED[..., None]}),
    "HRNet's labels": (
        np.dstack([ZEROED, 0 * ANNOTATED]),
        PRED,
        {"mask": np.dstack([ANNOTATED, ANNOTATED, 0 * ANNOTATED])},
    ),
    "scores": (GT, SCORED, {}),
    "instance axis": (GT[:, None], SCORED[:, None], {}),
    "origin": (GT, SCORED - 1, {"origin": 0}),
    "tensors": (Tensor(ZEROED), Tensor(SCORED), {"mask": Tensor(ANNOTATED)}),
    "lists of tensors": (GT, list(map(Tensor, PRED)), {}),
}


@pytest.mark.parametrize("metric", METRICS)
def test_single_person(metric):
    expected = METRICS[metric](GT, PRED)
    all_counted = METRICS[metric](ZEROED, PRED, mask=np.ones((50, 16)))
    assert all_counted.total != expected.total != METRICS[metric](GT, PRED - 1).total
    for gt, pred, options in FORMS.values():
        assert_same(METRICS[metric](gt, pred, **options), expected)


@pytest.mark.parametrize(
    ("changes", "origin"),
    [
        ({"gt": masked(GT), "pred": masked(SCORED)}, 1),
        ({"gt": Tensor(ZEROED), "mask": Tensor(ANNOTATED), "head_box": Tensor(BOXES)}, 1),
        ({"pred": Tensor(SCORED - [1, 1, 0])}, 0),
    ],
)
def test_multi_person(changes, origin):
    group = {"gt": GT, "head_box": BOXES, "pred": SCORED}
    meter = mpii_ref.APMeter(origin=origin)
    meter.update([group | changes])
    assert_same(meter.compute(), mpii_ref.average_precision([group]))
    assert_same(mpii_ref.average_precision([group | changes], origin=origin), meter.compute())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"gt": SCORED}, "whose meaning differs between data loaders"),
        ({"pred": PRED + 1j}, "complex"),
        ({"origin": 2}, "origin must be 0 or 1"),
        ({"mask": ANNOTATED[0]}, r"mask of gt must have shape \(50, 16\)"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(mpii_ref.InputError, match=cause):
        mpii_ref.pckh(**{"gt": GT, "pred": PRED, "head_size": SIZE} | options)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float32", "float64"])
def test_real_tensors(dtype):
    torch = pytest.importorskip("torch", reason="no PyTorch")
    device = "cuda" if torch.cuda.is_available() else "cpu"
    tensor = partial(torch.tensor, dtype=getattr(torch, dtype), device=device, requires_grad=True)
    meter = mpii_ref.PCKhMeter()
    meter.update(tensor(ZEROED), tensor(SCORED), tensor(SIZE), torch.tensor(ANNOTATED), torch.arange(50))
    assert_same(meter.compute(), mpii_ref.pckh(GT, PRED, SIZE))
    assert_same(mpii_ref.pcp(GT, list(tensor(PRED))), mpii_ref.pcp(GT, PRED))
    assert mpii_ref.head_size(tensor(BOXES[:1])).tolist() == [9]


@pytest.mark.data
def test_the_validation_set_as_a_masked_array(data):
    truth = mpii_ref.read_truth(data / "val/valid.json")
    pred = mpii_ref.read_people(data / "val/valid.json", data / "val/predictions/newell.h5").pred
    gt = np.ma.array(np.nan_to_num(truth.gt), mask=np.isnan(truth.gt))
    assert round(mpii_ref.pckh(gt, pred, truth.head_size).total, 4) == 88.4283


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_the_pytorch_example():
    pytest.importorskip("torch", reason="no PyTorch")
    examples = Path(__file__).parents[2] / "examples"
    people = mpii_ref.read_people(examples / "sample/release.mat", examples / "sample/improved.npy")
    printed = subprocess.check_output(
        [sys.executable, examples / "torch_validation.py"],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        text=True,
    )
    assert printed == f"PCKh@0.5: {mpii_ref.pckh(people.gt, people.pred, people.head_size).total:.4f}\n"
