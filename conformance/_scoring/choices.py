"""The fixed choices of the options. This module imports nothing heavy."""

from enum import Enum


class Task(str, Enum):
    SINGLE = "single"
    MULTI = "multi"


class Split(str, Enum):
    TRAIN = "train"
    TEST = "test"


class MetricName(str, Enum):
    PCKH = "pckh"
    PCKH_SEGMENT = "pckh-segment"
    PCK_BOX = "pck-box"
    PCK_TORSO = "pck-torso"
    PCP = "pcp"
    PCPM = "pcpm"


class By(str, Enum):
    VISIBILITY = "visibility"
    ACTIVITY = "activity"


class TableFormat(str, Enum):
    TEXT = "text"
    MARKDOWN = "markdown"
    CSV = "csv"
    LATEX = "latex"


class PlotFormat(str, Enum):
    PNG = "png"
    PDF = "pdf"
    SVG = "svg"
