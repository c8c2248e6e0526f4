"""Drives a scorer that was not written for this suite. docs/repositories.md describes the steps."""
