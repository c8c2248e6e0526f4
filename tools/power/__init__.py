"""Measuring the suite on evaluators that were written without sight of its cases or its catalogue."""
