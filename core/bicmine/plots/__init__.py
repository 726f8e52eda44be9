"""Figures of a result. Importing this package does not import matplotlib."""

from bicmine.plots.rendering import FIGURES, IMAGE_TYPES, draw, render

__all__ = ["FIGURES", "IMAGE_TYPES", "draw", "render"]
