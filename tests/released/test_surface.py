"""What a release offered is still there. The stored facts were read from that release, and never change."""

import json
from pathlib import Path

import pytest

from tests.released.surface import PARTS, ROOT

RELEASED = json.loads(Path(__file__).with_name("surface-1.json").read_text())


@pytest.mark.parametrize("part", PARTS)
def test_nothing_released_is_gone_or_changed(part, mpii):
    def printed(*arguments):
        result = mpii(*arguments, cwd=ROOT)
        assert result.returncode in (0, 1), result.stderr
        return result.stdout

    assert sorted(set(RELEASED[part]) - set(PARTS[part](printed))) == []
