"""From lines of text to rows of named numbers."""

from conformance.verifying.text.captions import other_data_sets
from conformance.verifying.text.rows import Number, Row, read_rows
