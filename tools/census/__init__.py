"""Checks a folder of checkouts, and writes docs/evaluators.md. It downloads nothing."""
