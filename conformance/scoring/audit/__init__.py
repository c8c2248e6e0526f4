"""Which labels a ground truth holds, and what is wrong with them."""

from conformance.scoring.audit.comparison import compare
from conformance.scoring.audit.findings import audit, name_and_warnings
from conformance.scoring.audit.fingerprints import checksum, fingerprints_of, image_hashes
from conformance.scoring.audit.known import PATH as KNOWN_PATH
from conformance.scoring.audit.known import KnownSet, members, validation_set
from conformance.scoring.audit.report import audit_json, audit_text
