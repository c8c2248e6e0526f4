"""The official numbers for the user's files: tables, comparisons, plots and submissions."""

from conformance.scoring.breakdowns import BREAKDOWNS
from conformance.scoring.grouping import in_groups
from conformance.scoring.intervals import with_intervals
from conformance.scoring.json_output import render_json
from conformance.scoring.records import Score
from conformance.scoring.scores import Settings, score_files
from conformance.scoring.single import METRICS
from conformance.scoring.tables import TABLE_FORMATS
