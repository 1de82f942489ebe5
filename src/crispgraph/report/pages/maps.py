"""The report on maps between meshes."""

import base64
import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from crispgraph.core.writing import PathLike
from crispgraph.mesh.mesh import Mesh
from crispgraph.report.mesh_colours import QUALITY_SCALE, shared_colours
from crispgraph.report.mesh_images import map_images
from crispgraph.report.pages.charts import Chart
from crispgraph.report.pages.page import write_page
from crispgraph.shapes.evaluation import PairResult, summary_of


def write_report(
    path: PathLike,
    title: str,
    meshes: Sequence[Mesh],
    labels: Sequence[np.ndarray],
    names: Sequence[str],
    results: Sequence[PairResult],
) -> None:
    summary, ranked = summary_of(results), sorted(results, key=lambda pair: -pair.errors.mean())

    shown = {"The worst pair": ranked[0]}
    if len(ranked) > 1:
        shown["The middle pair"] = ranked[len(ranked) // 2]
    targets = [pair.target for pair in shown.values()]
    colours = shared_colours([meshes[n] for n in targets], [labels[n] for n in targets])
    colours_of = dict(zip(targets, colours, strict=True))

    def facts(pair: PairResult) -> dict[str, object]:
        ends = {"source": names[pair.source], "target": names[pair.target]}
        return ends | summary_of([pair])

    def pictures(pair: PairResult) -> dict[str, str]:
        source, target = meshes[pair.source], meshes[pair.target]
        images = map_images(source, target, pair.found, colours_of[pair.target])
        return {caption: _address_of(image) for caption, image in images.items()}

    errors, shares = summary["curve"]["error"], summary["curve"]["share"]
    write_page(
        path,
        "maps.html",
        title=title,
        summary=summary,
        curve=Chart.of({"matches": (np.multiply(errors, 100), np.multiply(shares, 100))}),
        shown={what: facts(pair) | {"pictures": pictures(pair)} for what, pair in shown.items()},
        scale=QUALITY_SCALE,
        pairs=list(map(facts, ranked)),
    )


def _address_of(image: Image.Image) -> str:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=90)
    return "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()
