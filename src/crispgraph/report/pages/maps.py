"""The report on maps between meshes."""

from collections.abc import Sequence

import numpy as np

from crispgraph.core.writing import PathLike
from crispgraph.mesh.mesh import Mesh
from crispgraph.report.mesh_colours import shared_colours
from crispgraph.report.meshes import curve_figure, map_figure
from crispgraph.report.pages.page import write_page
from crispgraph.report.saving import address_of
from crispgraph.shapes.evaluation import PairResult, summary_of

WORST_PAIRS = 10


def write_report(
    path: PathLike,
    title: str,
    meshes: Sequence[Mesh],
    labels: Sequence[np.ndarray],
    names: Sequence[str],
    results: Sequence[PairResult],
) -> None:
    summary, ranked = summary_of(results), sorted(results, key=lambda pair: -pair.errors.mean())

    shown = {"The middle pair": ranked[len(ranked) // 2], "The worst pair": ranked[0]}
    targets = [pair.target for pair in shown.values()]
    colours = shared_colours([meshes[n] for n in targets], [labels[n] for n in targets])
    colours_of = dict(zip(targets, colours, strict=True))

    def facts(pair: PairResult) -> dict[str, object]:
        ends = {"source": names[pair.source], "target": names[pair.target]}
        return ends | summary_of([pair])

    def picture(pair: PairResult) -> str:
        source, target = meshes[pair.source], meshes[pair.target]
        return address_of(map_figure(source, target, pair.found, colours_of[pair.target]))

    write_page(
        path,
        "maps.html",
        title=title,
        summary=summary,
        curve=address_of(curve_figure(summary["curve"]["error"], summary["curve"]["share"])),
        shown=[
            facts(pair) | {"what": what, "picture": picture(pair)} for what, pair in shown.items()
        ],
        worst=[facts(pair) for pair in ranked[:WORST_PAIRS]],
    )
