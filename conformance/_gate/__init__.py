"""The regression gate: a baseline pins each known failure and its wrong value."""
