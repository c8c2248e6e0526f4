"""Finding a scorer takes no longer than checking it, and grows linearly with the tree."""

import shutil
import time
from pathlib import Path
from statistics import mean, median

from benchmarks.timing import against, timed
from conformance import check
from conformance.evaluators import Launch, dry_run

EXAMPLE = Path(__file__).parents[1] / "examples/pose_repo"
LAYER = """
class Block{0}(nn.Module):
    def forward(self, x):
        return self.relu(self.norm(self.convolution(x)) + x) if x.size(1) < {0} else x
"""
HRNET_FILES, HRNET_BYTES = 30, 165_000


def tree(folder, times):
    """As large as HRNet, `times` over. One file in ten speaks of PCK, and so has to be parsed."""
    source = "".join(map(LAYER.format, range(HRNET_BYTES // HRNET_FILES // len(LAYER))))
    for copy in range(times):
        shutil.copytree(EXAMPLE, folder / f"project{copy}")
        for index in range(HRNET_FILES):
            (folder / f"project{copy}/lib/model{index}.py").write_text(source + "# PCK" * (index % 10 == 0))
    return str(folder)


def finding(folder):
    start = time.process_time()
    assert "would run MPIIDataset.evaluate" in dry_run(folder, Launch())
    return time.process_time() - start


def test_finding_against_checking(benchmark, report, tmp_path):
    folder = tree(tmp_path, 1)
    benchmark.pedantic(finding, [folder], rounds=5)
    found, (whole, result) = benchmark.stats.stats.min, timed(check, folder)
    assert result.deviations[0] == "total-with-pelvis-and-thorax"
    measured = f"times the rest of the check ({against(found, whole - found)})"
    report("Finding the scorer in an HRNet-sized tree", measured, found / (whole - found), "at most", 1)


def test_finding_grows_linearly(benchmark, report, tmp_path):
    small, large = tree(tmp_path / "small", 1), tree(tmp_path / "large", 10)
    benchmark.pedantic(finding, [large], rounds=1)
    # Turns of equal length, since the best of a few short runs is luckier than the best of long ones.
    turns = [(mean(finding(small) for _ in range(10)), finding(large)) for _ in range(9)]
    once, tenfold = map(median, zip(*turns, strict=True))
    measured = f"times as long ({against(tenfold, once)})"
    report("Finding the scorer in a tree ten times as large", measured, tenfold / once, "at most", 12)
