"""What the toolkit does with MATLAB structures: annolists, pairing, number classes, and when it raises."""

from mpii_ref.official.annolist import (
    HEAD_FIELDS,
    ROTATION_FIELDS,
    Annolist,
    Flag,
    MatValue,
    Release,
    annolist_of,
    parse_annolist,
    parse_groups,
    parse_release,
)
from mpii_ref.official.pairing import (
    Members,
    Pairing,
    entries_as_groups,
    head_sizes,
    pair_single,
    paired_groups,
    paired_people,
    positioned_rows,
    scored_groups,
    single_person_rows,
    split_images,
)
from mpii_ref.official.problems import errors_for_anybody, multi_toolkit_errors, single_toolkit_errors
from mpii_ref.official.tables import Tables, pair_tables, parse_variables
