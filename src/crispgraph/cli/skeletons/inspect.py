"""`crispgraph inspect DATA`: what was understood, and what looks wrong."""

from pathlib import Path
from typing import Any

from crispgraph.cli.output import note, progress_bar, show
from crispgraph.cli.paths import check_outputs, check_picture
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import ANIMATION, PICTURE
from crispgraph.core.names import listed
from crispgraph.formats.skeletons.read import read_dataset
from crispgraph.workflows.skeleton_inspection import (
    describe_dataset,
    draw_clip,
    find_clip,
    with_test,
)
from crispgraph.workflows.skeleton_reading import read_test

_LISTED_FINDINGS = 20
_FINDINGS = {
    "duplicates": "Duplicates",
    "leaks": "Leaks (the same clip in two splits)",
    "conflicts": "The same clip with different labels",
}


def inspect_data(
    data: Path,
    test: Path | None,
    reading: dict[str, Any],
    plot: Path | None,
    clip: str | None,
    as_json: bool,
) -> None:
    check_picture(plot, (".png", ".gif"))
    check_outputs((plot, ANIMATION if plot and plot.suffix.lower() == ".gif" else PICTURE))
    if clip is not None and plot is None:
        raise InputError("--clip chooses what --plot draws. Add --plot FILE.png.")
    with progress_bar("Reading") as progress:
        dataset = read_dataset(data, progress=progress, **reading)
        if test is not None:
            dataset = with_test(dataset, read_test(test, dataset, progress=progress, **reading))
    note(*dataset.notes)
    if plot is not None:
        draw_clip(dataset, index := find_clip(dataset, clip), plot)
        note(f"Drew {dataset.sources[index]} in {plot}.")
    summary = describe_dataset(dataset)
    show(summary, _lines(summary), as_json)


def _lines(summary: dict[str, Any]) -> list[str]:
    def counted(counts: dict[str, int]) -> str:
        return listed([f"{name} ({count})" for name, count in counts.items()], 100)

    skeleton = f"{summary['layout']}: {summary['joints']} joints in {summary['dimensions']}D"
    if summary["people"] > 1:
        skeleton += f" for {summary['people']} people or hands"
    if summary["joints_used"] < summary["joints"]:
        skeleton += f", of which training uses {summary['joints_used']}"
    skeleton += f"; {summary['bones']} bones" if summary["bones"] else "; bones to be inferred"
    worst = sorted(summary["missing_by_joint"].items(), key=lambda item: -item[1])
    facts = {
        "Clips": summary["clips"],
        "Layout": skeleton,
        "Frames": "{min} to {max}, median {median:g}".format(**summary["frames"])
        + (f", at {summary['fps']:.3g} a second" if summary["fps"] else ""),
        "Classes": f"{len(summary['classes'])}: {counted(summary['classes'])}",
        "Subjects": summary["subjects"]
        and f"{len(summary['subjects'])}: {counted(summary['subjects'])}",
        "Splits": counted(summary["splits"]),
        "Missing": f"{summary['missing']:.1%} of joints"
        + (f": {listed([f'{joint} {share:.0%}' for joint, share in worst])}" if worst else ""),
    }
    findings = {title: list(map(" = ".join, summary[kind])) for kind, title in _FINDINGS.items()}
    findings["Subjects in more than one split"] = summary["shared_subjects"]
    findings["Odd clips"] = [f"{odd['clip']} {'; '.join(odd['reasons'])}" for odd in summary["odd"]]
    lines = [f"{name:<9} {fact}" for name, fact in facts.items() if fact]
    for title, items in findings.items():
        if items:
            lines += [
                "",
                f"{title}: {len(items)}",
                *(f"  {item}" for item in items[:_LISTED_FINDINGS]),
            ]
        if len(items) > _LISTED_FINDINGS:
            lines.append(f"  and {len(items) - _LISTED_FINDINGS} more (--json lists all)")
    return lines if any(findings.values()) else [*lines, "", "No duplicates, leaks or odd clips."]
