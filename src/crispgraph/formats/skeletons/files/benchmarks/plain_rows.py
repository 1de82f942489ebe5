"""The text files of public benchmarks."""

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.files.raw import File, Raw
from crispgraph.formats.skeletons.finding.benchmarks import benchmark_of
from crispgraph.formats.tables.cells import WHITESPACE, Cells
from crispgraph.formats.tables.table import read_table
from crispgraph.skeleton.body.layouts import BUILT_IN

_UTKINECT_FRAMES_A_SECOND = 30


def read(file: File) -> list[Raw] | None:
    if not (found := benchmark_of(path := file.path)):
        return None
    name = found[0]
    rows = (
        read_table(path).body if name == "sbu" else Cells(path, file.text, WHITESPACE)
    ).numbers()
    joints, people = len(BUILT_IN[name].joints), 2 if name == "sbu" else 1
    numbered = name in ("fpha", "sbu", "kinect-v1")
    width = 4 if name == "msr" else numbered + 3 * joints * people
    if np.isnan(rows[:, width:]).all():  # separators at the ends of the lines
        rows = rows[:, :width]
    if rows.shape[1] != width or (name == "msr" and len(rows) % joints):
        raise InputError(
            f"{path} has {len(rows)} rows of {rows.shape[1]} numbers, but the benchmark whose "
            f"file name it bears has whole frames in rows of {width}. Copy it again, or rename it."
        )
    # MSR's fourth number is not a usable confidence: it is 0 for well-tracked joints too.
    points = rows[:, :3] if name == "msr" else rows[:, int(numbered) :]
    values = points.astype(np.float32).reshape(-1, people, joints, 3)
    if name == "sbu":
        millimetres = values * (-2560, -1920, 1280) + (1280, 960, 0)
        values = np.where((values == 0).all(-1, keepdims=True), np.nan, millimetres)
    times = rows[:, 0] / _UTKINECT_FRAMES_A_SECOND if name == "kinect-v1" else None
    raw = Raw(path, values, BUILT_IN[name], times=times, is_trimmed=times is None)
    # Published results count the rows, so skipped frame numbers are no gaps.
    numbers = rows[:, 0].copy() if numbered else None
    return [raw._replace(frame_numbers=numbers, steps=np.arange(len(values)))]
