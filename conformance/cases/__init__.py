"""Cases: the record, its file format, and the recording of the toolkit's answers."""

from conformance.cases.case import TIERS, Case, Draft, Tier, require_unique
from conformance.cases.figures import ABSENT, BODY, EXACT, HIT, MISS, Error, Figure, figure, group
from conformance.cases.generated.dice import Dice
from conformance.cases.generated.recipe import Generator, Recipe, digest, fresh_scene
from conformance.cases.recording import (
    MANIFEST,
    answered,
    corpus_files,
    drift,
    record,
    recorded_octave,
    toolkit_reply,
)
from conformance.cases.scene import (
    FileScene,
    MultiScene,
    Scene,
    SingleScene,
    arrays_of,
    as_files,
    as_scene,
    read_scene,
    records_in,
    row_count,
)
from conformance.cases.storage import (
    FIXTURES,
    all_recorded_cases,
    benchmark_case,
    case_named,
    cases_in,
    cases_text,
    read_cases,
    recorded_cases,
    scene_text,
    with_thresholds,
)
