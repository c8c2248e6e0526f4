"""Large scenes, which are built from a seed and are the same, bit for bit, on every machine."""
