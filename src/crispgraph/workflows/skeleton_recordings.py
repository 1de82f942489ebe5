"""Finding the bouts or the repetitions in each of several whole recordings."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any
from warnings import warn

from crispgraph.core.progress import Progress, silent
from crispgraph.core.writing import PathLike
from crispgraph.formats.skeletons.finding.name_words import label_from_name
from crispgraph.report.tables import write_manifest
from crispgraph.skeleton.counting.repetitions import Repetition
from crispgraph.skeleton.data.dataset import Dataset, Span
from crispgraph.skeleton.recognizer import Recognizer
from crispgraph.skeleton.segmenting.segmentation import Segmentation
from crispgraph.workflows.notes import Note
from crispgraph.workflows.skeleton_reading import ASSUMED_RATE, layout_of

_MEASURES = ("start_time", "end_time", "duration", "range_of_motion")


def segment_each(
    model: Recognizer,
    data: Dataset,
    threshold: float | None = None,
    background: Collection | None = None,
    progress: Progress = silent,
    note: Note = warn,
) -> list[Segmentation]:
    if not (data.times or model.profile.frame_rate):
        note(ASSUMED_RATE)
    found = []
    for number, (clip, source) in enumerate(zip(data.clips, data.sources, strict=True)):
        times = data.times[number] if data.times else None
        found.append(model.segment(clip, times, threshold, background, source))
        progress(number + 1, len(data.clips))
    return found


def describe_repetitions(found: Sequence[Repetition], joints: Sequence[str]) -> dict[str, Any]:
    return {
        "count": len(found),
        "counts": dict(Counter(one.label for one in found if one.label is not None)),
        "repetitions": [asdict(one) | {"joint_name": joints[one.joint]} for one in found],
    }


def write_repetitions(path: PathLike, data: Dataset, found: Sequence[list[Repetition]]) -> None:
    """A manifest that `train` takes. A repetition without a label gets that in its file's name."""
    marks, joints = [], layout_of(data).joints
    for clip, own in enumerate(found):
        for one in own:
            label = label_from_name(data.sources[clip]) if one.label is None else one.label
            measures = (getattr(one, name) for name in _MEASURES)
            cells = ["" if value is None else round(value, 6) for value in measures]
            marks.append((clip, Span(label, one.start, one.end), [*cells, joints[one.joint]]))
    write_manifest(path, data, [*_MEASURES, "joint"], marks)
