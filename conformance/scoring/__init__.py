"""The official numbers for the user's files: tables, comparisons, plots and submissions."""

from conformance.scoring.records import By, Score
from conformance.scoring.scores import Settings, score_file, with_differences
from conformance.scoring.single import METRICS
from conformance.scoring.tables import TABLE_FORMATS, render, render_json
