"""`python -m tools.regenerate` rewrites every generated file. `steps.STEPS` lists what it does."""
