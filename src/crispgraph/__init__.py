"""Geometric deep learning that is small enough to ship."""

from typing import TYPE_CHECKING

from crispgraph.core.lazy import lazy_attributes

if TYPE_CHECKING:
    from crispgraph import nn
    from crispgraph.core.errors import InputError
    from crispgraph.formats.clips import read_clip
    from crispgraph.formats.datasets import read_dataset, read_untrimmed
    from crispgraph.skeleton.classifier import SkeletonClassifier
    from crispgraph.skeleton.layout import Layout
    from crispgraph.skeleton.recipes import RECIPES, Recipe
    from crispgraph.skeleton.recognizer import Recognizer, load

__all__ = [
    "RECIPES",
    "InputError",
    "Layout",
    "Recipe",
    "Recognizer",
    "SkeletonClassifier",
    "load",
    "nn",
    "read_clip",
    "read_dataset",
    "read_untrimmed",
]

__getattr__ = lazy_attributes(
    __name__,
    {
        "RECIPES": "skeleton.recipes",
        "InputError": "core.errors",
        "Layout": "skeleton.layout",
        "Recipe": "skeleton.recipes",
        "Recognizer": "skeleton.recognizer",
        "SkeletonClassifier": "skeleton.classifier",
        "load": "skeleton.recognizer",
        "nn": "nn",
        "read_clip": "formats.clips",
        "read_dataset": "formats.datasets",
        "read_untrimmed": "formats.datasets",
    },
)
