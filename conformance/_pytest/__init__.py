"""The pytest plugin: one test for each case, in an evaluator's own repository."""
