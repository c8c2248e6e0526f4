"""Large scenes, which are built from a seed and are the same, bit for bit, on every machine."""

from conformance.cases.generated.recipe import Generator, Recipe, digest, fresh_scene

__all__ = ["Generator", "Recipe", "digest", "fresh_scene"]
