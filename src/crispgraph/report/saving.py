"""Figures as files, or as addresses within a page."""

import base64
import io
from pathlib import Path

from matplotlib.figure import Figure

from crispgraph.core.file_kinds import PICTURE
from crispgraph.core.writing import write_atomically


def save_figure(figure: Figure, path: Path, dpi: int = 110) -> None:
    picture = io.BytesIO()
    figure.savefig(picture, format=path.suffix[1:].lower(), dpi=dpi)
    write_atomically(path, picture.getvalue(), PICTURE)


def address_of(figure: Figure) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=130, metadata={"Software": None})
    return "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()
