"""Loads one function from a source file, without its dependencies.

This runs in the evaluator's own interpreter, and so keeps to the limits that worker/__init__.py states.
"""
