"""The reference as a pipeline of stages, and the catalogue of deviations that replace them."""

from conformance.deviations.catalogue import CATALOGUE, for_task, in_order
from conformance.deviations.mutant import Mutant, run_with, start_of
from conformance.deviations.pipeline import READING, Pipeline, Run, Stage, count, reference_pipeline
from conformance.deviations.record import (
    Choice,
    ConcreteDeviation,
    Count,
    Deviation,
    Joints,
    Offset,
    Permutation,
    Radius,
    altered,
    conflict,
)
