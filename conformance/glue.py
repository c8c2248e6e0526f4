"""Helpers for calling a scorer by hand. See docs/repositories.md."""

from conformance.evaluators.worker.glue import (
    head_sizes,
    labels_at,
    load,
    masked,
    printed,
    read_table,
    run_meter,
    zero_based,
)

__all__ = ["head_sizes", "labels_at", "load", "masked", "printed", "read_table", "run_meter", "zero_based"]
