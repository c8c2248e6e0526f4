"""Checks a folder of checkouts, and writes docs/census.md. It downloads nothing."""
