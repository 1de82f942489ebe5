"""The report on maps between meshes."""

from collections.abc import Sequence

from crispgraph.core.writing import PathLike
from crispgraph.mesh.mesh import Mesh
from crispgraph.report.meshes import curve_figure, map_figure
from crispgraph.report.page import write_page
from crispgraph.report.saving import address_of
from crispgraph.shapes.evaluation import PairResult, summary_of

WORST_PAIRS = 10


def write_report(
    path: PathLike,
    title: str,
    meshes: Sequence[Mesh],
    names: Sequence[str],
    results: Sequence[PairResult],
) -> None:
    summary, ranked = summary_of(results), sorted(results, key=lambda pair: -pair.errors.mean())

    def facts(pair: PairResult) -> dict[str, object]:
        ends = {"source": names[pair.source], "target": names[pair.target]}
        return ends | summary_of([pair])

    def picture(pair: PairResult) -> str:
        return address_of(map_figure(meshes[pair.source], meshes[pair.target], pair.matches))

    shown = {"The middle pair": ranked[len(ranked) // 2], "The worst pair": ranked[0]}
    write_page(
        path,
        "shapes.html",
        title=title,
        summary=summary,
        curve=address_of(curve_figure(summary["curve"]["error"], summary["curve"]["share"])),
        shown=[
            facts(pair) | {"what": what, "picture": picture(pair)} for what, pair in shown.items()
        ],
        worst=[facts(pair) for pair in ranked[:WORST_PAIRS]],
    )
