"""One module for each built-in evaluator, under its name, with an `ADAPTER`. See docs/adapters.md."""
