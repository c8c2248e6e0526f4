"""Diagnosis: why an evaluator's answers differ, from those answers alone."""

from conformance.diagnosis.findings import Diagnosis, Finding, accounts_for, diagnose
