"""A scene as a small, self-contained SVG, with the reference's verdict on each joint."""

import numpy as np

from conformance.cases import Scene
from conformance.reports.drawing.panels import Causes, panels_of
from conformance.reports.drawing.svg import picture
from mpii_ref.errors import InputError


def draw(scene: Scene, concrete: Causes = (), given: Causes = (), most: int = 4, key: str = "total") -> str:
    """One panel for each of the `most` telling people or groups. Empty if there is nothing to draw.

    With deviations, it also marks the joints that they judge otherwise, and their threshold if that differs.
    Those that are `given` hold on both sides. If `key` is a value of the curve, its threshold is used.
    No text of the scene is shown, so the result can go into a page as it is.
    """
    with np.errstate(all="ignore"):
        try:
            panels = panels_of(scene, concrete, given, key)
        except InputError:
            return ""
        telling = sorted(panels, key=lambda panel: panel.interest, reverse=True)[:most]
        unit = "people" if scene.task == "single" else "groups"
        note = f"Showing {most} of {len(panels)} {unit}." if len(panels) > most else ""
        return picture([panel for panel in panels if panel in telling], note) if panels else ""
