"""Measuring the stored costs on the public files."""
