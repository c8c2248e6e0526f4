import pytest


@pytest.mark.mpii("../flawed_evaluator.py:pckh", baseline="mpii-baseline.json")
def test_mpii(mpii_case):
    mpii_case.check()
