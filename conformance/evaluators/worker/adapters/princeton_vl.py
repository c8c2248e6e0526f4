"""mpii_eval of princeton-vl/pytorch_stacked_hourglass. It takes head sizes, and prints fractions."""

import re
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any, Dict

import numpy as np

from ..foreign import find_file, run_file
from ..layouts import head_sizes, masked, table, with_scores
from ..subject import Adapter, Array, Subject

_LINE = re.compile(r"^Val PCK @, 0\.5 , (\w+) : (\S+)", re.MULTILINE)


def load(source: Path) -> Subject:
    module = run_file(find_file("test.py", source), unused=("cv2", "torch", "tqdm", "h5py", "utils", "data"))

    def score(gt: Array, pred: Array, head_box: Array) -> Dict[str, Any]:
        # Its layout has no mask: (0, 0) means not annotated. The third value says visible.
        truths = np.dstack(masked(gt))[:, None]
        poses = [[{"keypoints": pose}] for pose in with_scores(pred)]
        with redirect_stdout(StringIO()) as printed:
            module.mpii_eval(poses, truths, head_sizes(head_box), 0)
        of_all_joints = printed.getvalue().partition("visible :")[0]
        values = {name.title(): 100 * float(share) for name, share in _LINE.findall(of_all_joints)}
        return table(values, "Total")

    return Subject("single", score, decimals=1)


ADAPTER = Adapter("princeton-vl/pytorch_stacked_hourglass", load, supplied=("C1",))
