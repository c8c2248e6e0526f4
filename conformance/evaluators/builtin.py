"""The built-in names. Each only says where a scorer of a known family is."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from conformance.evaluators.checkouts import open_checkout
from conformance.evaluators.finding import Checkout
from conformance.evaluators.interface import Evaluator, Launch
from conformance.evaluators.loading.failures import how_to_install
from conformance.evaluators.loading.tree import source_of
from mpii_ref import InputError


@dataclass(frozen=True)
class Builtin:
    repository: str
    """On GitHub."""
    selector: str
    """`file.py:Class.method`, `file.py:function`, or `file.py` for a script."""
    requirement: str = ""
    """What to install, if it is a package. The selector's first folder is then the name to import."""


_HRNET = "lib/dataset/mpii.py:MPIIDataset.evaluate"
_MMEVAL = "mmeval/metrics/pck_accuracy.py:MpiiPCKAccuracy.compute_metric"
_MMPOSE = "mmpose/evaluation/metrics/keypoint_2d_metrics.py:MpiiPCKAccuracy.compute_metrics"
_PADDLE = "ppdet/metrics/keypoint_metrics.py:KeyPointTopDownMPIIEval.evaluate"
_VITPOSE = "mmpose/datasets/datasets/top_down/topdown_mpii_dataset.py:TopDownMpiiDataset.evaluate"
_POSEVAL = "leonid-pishchulin/poseval"
BUILTINS = {
    "bearpaw": Builtin("bearpaw/pytorch-pose", "evaluation/eval_PCKh.py"),
    "hrnet": Builtin("leoxiaobin/deep-high-resolution-net.pytorch", _HRNET),
    "mmeval": Builtin("open-mmlab/mmeval", _MMEVAL, "mmeval==0.2.1"),
    "mmpose": Builtin("open-mmlab/mmpose", _MMPOSE, "mmpose"),
    "paddledetection": Builtin("PaddlePaddle/PaddleDetection", _PADDLE, "paddledet"),
    "poseval": Builtin(_POSEVAL, "poseval/evaluateAP.py:evaluateAP", f"git+https://github.com/{_POSEVAL}"),
    "princeton-vl": Builtin("princeton-vl/pytorch_stacked_hourglass", "test.py:mpii_eval"),
    "pytorch-ppn": Builtin("NieXC/pytorch-ppn", "utils/calc_mAP.py:calc_mAP"),
    "simplebaseline": Builtin("microsoft/human-pose-estimation.pytorch", _HRNET),
    "vitpose": Builtin("ViTAE-Transformer/ViTPose", _VITPOSE, "mmpose<1"),
}
_LOCATE = """import importlib.util, sys
del sys.path[0]
print(*importlib.util.find_spec(sys.argv[1]).submodule_search_locations)"""
_VERSION = re.compile(rb"""^(?:__version__|full_version) *= *["']([\w.+-]+)""", re.M)


def variable(setting: str, name: str) -> str:
    """The environment variable that stands in for --source or --python, such as MPII_SOURCE_PYTORCH_PPN."""
    return f"MPII_{setting}_{name}".upper().replace("-", "_")


def with_environment(name: str, launch: Launch) -> Launch:
    """Fill in the checkout and the interpreter from the environment, where no option gave them."""
    source = launch.source or _path_in(variable("source", name))
    remedy = f"give a checkout of github.com/{BUILTINS[name].repository}"
    remedy += f" with --source PATH or {variable('source', name)}"
    if source is None and not BUILTINS[name].requirement:
        raise InputError(f"{name} is not a package: {remedy}")
    if source is not None and not source.is_dir():
        raise InputError(f"{source} is not a folder: {remedy}")
    return replace(launch, source=source, python=launch.python or _path_in(variable("python", name)))


def _path_in(variable_name: str) -> Path | None:
    value = os.environ.get(variable_name)
    return Path(value).expanduser() if value else None


@contextmanager
def open_builtin(name: str, launch: Launch) -> Iterator[Evaluator]:
    """From the user's checkout, or else from the installed package."""
    file, _, scorer = BUILTINS[name].selector.partition(":")
    package = file.partition("/")[0]
    top = launch.source.resolve() if launch.source else _installed(package, name, launch).parent
    if not (top / file).is_file():
        raise InputError(
            f"{top} has no {file}: give --source the top folder of the right project, "
            "or give the folder alone in place of the name"
        )
    # Its neighbours in site-packages are no part of it.
    checkout = Checkout(name, top if launch.source else top / package, top / file, scorer)
    with open_checkout(checkout, replace(launch, source=None)) as evaluator:
        declared = _VERSION.search(source_of(top / package / "version.py"))
        version = evaluator.identity.version or (declared[1].decode() if declared else "")
        evaluator.identity = replace(evaluator.identity, version=version, checkout=launch.source and top)
        yield evaluator


def _installed(package: str, name: str, launch: Launch) -> Path:
    """The package's folder. Nothing of it is imported."""
    python, requirement = launch.interpreter, BUILTINS[name].requirement
    if folder := subprocess.run([python, "-c", _LOCATE, package], capture_output=True).stdout.strip():
        return Path(os.fsdecode(folder)).resolve()
    remedy = how_to_install(requirement, python)
    if requirement == "paddledet":  # It needs an older NumPy than this project allows.
        remedy = "install paddledet in an environment of its own, and pick that with --python."
    raise InputError(f"{package} is not installed. Give --source, or {remedy}")
