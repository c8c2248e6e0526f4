"""`mpii scorer`"""

from importlib.resources import files


def command() -> None:
    """Print a short PCKh scorer that conforms, to copy into your project: mpii scorer > mpii_pckh.py

    It needs only NumPy, and runs on Python 3.6 and later. It takes gt_valid.mat or arrays.
    """

    print((files("conformance") / "mpii_pckh.py").read_text(encoding="utf-8"), end="")
