"""The third-party evaluators that have an adapter, and where their code is found."""

import os
import pkgutil
import shutil
import subprocess
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from conformance.evaluators.interface import Launch
from conformance.evaluators.worker import adapters
from conformance.evaluators.worker.subject import Adapter
from mpii_ref import InputError

ADAPTERS = {module.name.replace("_", "-"): module.name for module in pkgutil.iter_modules(adapters.__path__)}
"""Each name, with its module in worker/adapters."""


def adapter_of(name: str) -> Adapter:
    adapter: Adapter = import_module(f"{adapters.__name__}.{ADAPTERS[name]}").ADAPTER
    return adapter


def variable(setting: str, name: str) -> str:
    """The environment variable that stands in for --source or --python, such as MPII_SOURCE_PYTORCH_PPN."""
    return f"MPII_{setting}_{name}".upper().replace("-", "_")


def with_environment(name: str, launch: Launch) -> Launch:
    """Fill in the checkout and the interpreter from the environment, where no option gave them."""
    source = launch.source or _path_in(variable("source", name))
    remedy = (
        f"give a checkout of github.com/{adapter_of(name).repository}"
        f" with --source PATH or {variable('source', name)}"
    )
    if source is None and not adapter_of(name).installable:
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
