"""`crispgraph inspect DATA`: what was understood, and what looks wrong."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from crispgraph.cli.output import note, progress_bar, show
from crispgraph.cli.paths import check_outputs, check_picture
from crispgraph.cli.skeletons.reading import read_test
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import ANIMATION, PICTURE
from crispgraph.core.writing import write_atomically
from crispgraph.formats.skeletons.read import read_dataset
from crispgraph.skeleton.body.layout import Layout, listed
from crispgraph.skeleton.data.audit import audit
from crispgraph.skeleton.data.dataset import Dataset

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
    layout = dataset.layout or Layout.numbered(dataset.clips[0].shape[1])
    if test is not None:
        dataset = _with_test(dataset, read_test(test, dataset, reading))
    note(*dataset.notes)
    if plot is not None:
        _plot(dataset, layout, _chosen_clip(dataset, clip), plot)
    summary = _summary(dataset, layout)
    show(summary, _lines(summary), as_json)


def _with_test(data: Dataset, test: Dataset) -> Dataset:
    """The clips that `train --test` would use, as one set."""
    data = data.part("train", "validation")
    return replace(
        data,
        clips=data.clips + test.clips,
        labels=data.labels + test.labels,
        sources=data.sources + test.sources,
        subjects=data.subjects + test.subjects if data.subjects and test.subjects else None,
        times=data.times + test.times if data.times and test.times else None,
        splits=(data.splits or ["train"] * len(data.clips)) + ["test"] * len(test.clips),
        notes=data.notes + test.notes,
    )


def _summary(data: Dataset, layout: Layout) -> dict[str, Any]:
    lengths = [len(clip) for clip in data.clips]
    unseen = np.sum([np.isnan(clip[..., 0]).sum(axis=0) for clip in data.clips], axis=0) / sum(
        lengths
    )
    rates = [(len(t) - 1) / (t[-1] - t[0]) for t in data.times or () if t[-1] > t[0]]
    found = audit(data)
    return {
        "clips": len(data.clips),
        "layout": layout.name,
        "joints": len(layout.joints),
        "joint_names": list(layout.joints),
        "joints_used": len(layout.key_joints or layout.joints),
        "bones": len(layout.bones),
        "people": layout.people,
        "dimensions": data.clips[0].shape[2],
        "frames": {"min": min(lengths), "median": float(np.median(lengths)), "max": max(lengths)},
        "fps": round(float(np.median(rates)), 2) if rates else None,
        "classes": dict(sorted(Counter(data.labels).items())),
        "subjects": dict(sorted(Counter(data.subjects or ()).items())),
        "splits": dict(Counter(data.splits or ())),
        "missing": float(unseen.mean()),
        "missing_by_joint": {layout.joints[j]: float(unseen[j]) for j in np.flatnonzero(unseen)},
        **{
            kind: [[data.sources[i] for i in group] for group in getattr(found, kind)]
            for kind in _FINDINGS
        },
        "shared_subjects": found.shared_subjects,
        "odd": [{"clip": data.sources[i], "reasons": why} for i, why in found.odd.items()],
        "notes": data.notes,
    }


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


def _chosen_clip(data: Dataset, wanted: str | None) -> int:
    """The first clip of a class, the clip at an index, or one whose name has `wanted` in it."""
    if wanted is None:
        return 0
    if wanted in data.labels:
        return data.labels.index(wanted)
    if wanted.isdecimal() and int(wanted) < len(data.clips):
        return int(wanted)
    found = [index for index, source in enumerate(data.sources) if wanted in source]
    if not found:
        raise InputError(
            f"--clip {wanted} matches nothing. Give a class, a number below {len(data.clips)}, "
            f"or part of a name such as {data.sources[0]}."
        )
    return min(found, key=lambda index: len(data.sources[index]))


def _plot(data: Dataset, layout: Layout, index: int, path: Path) -> None:
    from crispgraph.report.clips import clip_animation, clip_picture
    from crispgraph.skeleton.body.bones import infer_bones

    clip, bones = data.clips[index], layout.bones or infer_bones(data.clips)
    source = data.sources[index]
    title = f"{data.labels[index]}: {source}"
    if path.suffix.lower() == ".gif":
        seconds = float(np.ptp(data.times[index])) if data.times else None
        write_atomically(path, clip_animation(clip, layout, bones, title, seconds), ANIMATION)
    else:
        write_atomically(path, clip_picture(clip, layout, bones, title), PICTURE)
    note(f"Drew {source} in {path}.")
