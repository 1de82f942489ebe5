"""Plots and animations as files that say who made them, so that only ours are ever replaced."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

from crispgraph.core.file_kinds import PICTURE
from crispgraph.core.writing import PathLike, write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAKER = "crispgraph"


def save_figure(figure: "Figure", path: PathLike, dpi: int = 110) -> None:
    write_atomically(path, encoded_figure(figure, Path(path).suffix[1:].lower(), dpi), PICTURE)


def encoded_figure(figure: "Figure", kind: str, dpi: int) -> bytes:
    """`kind` is png, svg or pdf."""
    picture, field = io.BytesIO(), "Software" if kind == "png" else "Creator"
    with no_glyph_warnings():
        figure.savefig(picture, format=kind, dpi=dpi, metadata={field: _MAKER})
    return picture.getvalue()


def encoded_animation(images: Sequence[Image.Image], milliseconds: int) -> bytes:
    """A GIF that shows each image for so long, and loops."""
    first, *others = images
    movie = io.BytesIO()
    first.save(
        movie,
        "GIF",
        save_all=True,
        append_images=others,
        duration=milliseconds,
        loop=0,
        comment=_MAKER,
    )
    return movie.getvalue()


@contextmanager
def no_glyph_warnings() -> Iterator[None]:
    """Matplotlib warns of each letter that no font has. `typeset` has said so once."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+ |Matplotlib currently does not support")
        yield
