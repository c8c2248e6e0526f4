"""The page that compares the built-in evaluators."""
