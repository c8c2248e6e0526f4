"""Rewriting labels or predictions in another layout."""

from conformance.scoring.convert.labels import LABEL_LAYOUTS, convert_labels
from conformance.scoring.convert.predictions import PREDICTION_LAYOUTS, convert_predictions
