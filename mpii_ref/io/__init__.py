"""Reading and writing MPII files.

A file is first decoded into named flat arrays, by the module in `containers` for its kind. A module in
`layouts` then recognises those arrays as ground truth or as predictions.
"""

from mpii_ref.io.cache import cache_root
from mpii_ref.io.keys import image_keys, pair_rows
from mpii_ref.io.labels import GroundTruth, Truth, labels_at, take_people, with_predictions
from mpii_ref.io.layouts.predictions import Predictions, read_predictions
from mpii_ref.io.layouts.truth import find_people, load_truth
from mpii_ref.io.loading import (
    AnyPath,
    ScoringInput,
    checked_labels,
    ground_truth,
    read_groups,
    read_people,
    read_truth,
    scoring_input,
)
from mpii_ref.io.matching import Split, chosen_people, groups_by_split, match_groups, match_people
from mpii_ref.io.mistakes import best_stretch, is_unfilled, unfilled_rows
from mpii_ref.io.problems import coordinate_problems, group_problems, in_whole_pixels, people_problems
from mpii_ref.io.writing import replacing, require_writable, write_text
