"""For maintainers, and not shipped. `python -m tools.regenerate` rewrites every generated file."""
