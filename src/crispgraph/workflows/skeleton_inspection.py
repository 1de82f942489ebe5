"""Looking at a data set of clips before training on it."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import ANIMATION, PICTURE
from crispgraph.core.writing import write_atomically
from crispgraph.skeleton.body.bones import infer_bones
from crispgraph.skeleton.data.audit import audit
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.workflows.skeleton_reading import layout_of


def describe_dataset(data: Dataset) -> dict[str, Any]:
    """What was understood of the clips, and what looks wrong."""
    layout = layout_of(data)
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
            for kind in ("duplicates", "leaks", "conflicts")
        },
        "shared_subjects": found.shared_subjects,
        "odd": [{"clip": data.sources[i], "reasons": why} for i, why in found.odd.items()],
        "notes": data.notes,
    }


def with_test(data: Dataset, test: Dataset) -> Dataset:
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


def find_clip(data: Dataset, wanted: str | None) -> int:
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


def draw_clip(data: Dataset, index: int, path: Path) -> None:
    """As a .png, or animated as a .gif."""
    from crispgraph.report.clips import clip_animation, clip_picture

    layout, source = layout_of(data), data.sources[index]
    clip, bones = data.clips[index], layout.bones or infer_bones(data.clips)
    title = f"{data.labels[index]}: {source}"
    if path.suffix.lower() == ".gif":
        seconds = float(np.ptp(data.times[index])) if data.times else None
        write_atomically(path, clip_animation(clip, layout, bones, title, seconds), ANIMATION)
    else:
        write_atomically(path, clip_picture(clip, layout, bones, title), PICTURE)
