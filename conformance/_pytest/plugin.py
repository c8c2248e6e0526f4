"""The hooks. Every pytest run loads this module, so it imports the rest only for a marked test."""

import pytest


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "mpii(evaluator, *, baseline, task, tiers, outputs, cases, case_files, source, python, timeout): "
        "run the test once for each MPII conformance case, given as mpii_case",
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    marker = metafunc.definition.get_closest_marker("mpii")
    if marker or "mpii_case" in metafunc.fixturenames:
        from conformance._pytest.cases import parametrize

        parametrize(metafunc, marker)
