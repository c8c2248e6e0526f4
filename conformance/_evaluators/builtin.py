"""The third-party evaluators that have an adapter, and where their code is found."""

import os
import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from conformance._evaluators.interface import Launch
from mpii_ref import InputError


@dataclass(frozen=True)
class Adapter:
    module: str
    """In worker/adapters."""
    repository: str
    """On GitHub."""
    installable: bool = False
    """Without a checkout, it runs an installed package."""
    supplied: tuple[str, ...] = ()
    """Rules that the adapter applies: C1 for an evaluator that takes head sizes."""


ADAPTERS = {
    "mmeval": Adapter("mmeval", "open-mmlab/mmeval", installable=True, supplied=("C1",)),
    "mmpose": Adapter("mmpose", "open-mmlab/mmpose", installable=True, supplied=("C1",)),
    "hrnet": Adapter("hrnet", "leoxiaobin/deep-high-resolution-net.pytorch"),
    "simplebaseline": Adapter("hrnet", "microsoft/human-pose-estimation.pytorch"),
    "paddledetection": Adapter("paddledetection", "PaddlePaddle/PaddleDetection", installable=True),
    "vitpose": Adapter("vitpose", "ViTAE-Transformer/ViTPose", installable=True),
    "bearpaw": Adapter("bearpaw", "bearpaw/pytorch-pose"),
    "princeton-vl": Adapter("princeton_vl", "princeton-vl/pytorch_stacked_hourglass", supplied=("C1",)),
    "poseval": Adapter("poseval", "leonid-pishchulin/poseval", installable=True),
    "pytorch-ppn": Adapter("pytorch_ppn", "NieXC/pytorch-ppn"),
}


def variable(setting: str, name: str) -> str:
    """The environment variable that stands in for --source or --python, such as MPII_SOURCE_PYTORCH_PPN."""
    return f"MPII_{setting}_{name}".upper().replace("-", "_")


def with_environment(name: str, launch: Launch) -> Launch:
    """Fill in the checkout and the interpreter from the environment, where no option gave them."""
    source = launch.source or _path_in(variable("source", name))
    remedy = (
        f"give a checkout of github.com/{ADAPTERS[name].repository}"
        f" with --source PATH or {variable('source', name)}"
    )
    if source is None and not ADAPTERS[name].installable:
        raise InputError(f"{name} is not a package: {remedy}")
    if source is not None and not source.is_dir():
        raise InputError(f"{source} is not a folder: {remedy}")
    return replace(launch, source=source, python=launch.python or _path_in(variable("python", name)))


def _path_in(variable_name: str) -> Path | None:
    value = os.environ.get(variable_name)
    return Path(value).expanduser() if value else None


def checkout_version(source: Path) -> str:
    """The commit, marked if Python files were edited since. Empty for a folder that is no repository."""
    if not (source / ".git").exists() or not shutil.which("git"):
        return ""
    commit = _git(source, "rev-parse", "--verify", "--short=8", "HEAD")
    edited = commit and _git(source, "status", "--porcelain", "--untracked-files=no", "--", "*.py")
    return f"{commit}-edited" if edited else commit


def _git(source: Path, *arguments: str) -> str:
    # With optional locks, `status` rewrites the checkout's index.
    command = ["git", "--no-optional-locks", "-C", str(source), *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace").stdout.strip()
