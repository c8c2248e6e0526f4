"""Diagnosis: why an evaluator's answers differ, from those answers alone."""

from conformance.diagnosis.findings import Finding, accounts_for, diagnose
