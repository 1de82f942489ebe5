"""C3D, through the c3d library. ezc3d lacks MIPS files, and can hang on damaged ones."""

import warnings
from typing import Any

import c3d
import numpy as np

from crispgraph.formats.files import reading_as
from crispgraph.formats.skeletons.clues.joint_names import marker_layout
from crispgraph.formats.skeletons.files.exports import millimetres
from crispgraph.formats.skeletons.files.raw import File, Raw

# Vicon stores what its models compute among the markers.
_COMPUTED = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS")


class _LastOneWins(dict):
    def __contains__(self, key: object) -> bool:
        return False


class _Reader(c3d.Reader):
    """The library's reader, without its refusal of harmless flaws, and with counts of any size."""

    def add_group(self, *given: Any, **options: Any) -> Any:
        group = super().add_group(*given, **options)
        group._params = _LastOneWins()  # Vicon writes a subject's measures twice
        return group

    def _check_metadata(self) -> None:
        """Only what locates the markers in the file matters."""
        header = self.header
        if header.point_count != self.point_used or header.scale_factor != self.point_scale:
            raise ValueError("its header and its parameters disagree about the markers")

    # Analogue samples are only skipped, so they pass for one channel of the header's count.
    analog_used = property(lambda self: int(self.header.analog_count))
    analog_per_frame = 1
    point_used = property(lambda self: int(super().point_used))

    def get_analog_transform(self) -> tuple[float, float]:
        return 1.0, 0.0

    @property
    def frame_count(self) -> int:
        return self.last_frame - self.first_frame + 1

    @property
    def first_frame(self) -> int:
        if (start := self.get("TRIAL:ACTUAL_START_FIELD")) is None:
            return int(self.header.first_frame)
        return int(start.uint16_array[0]) + (int(start.uint16_array[1]) << 16)

    @property
    def last_frame(self) -> int:
        return int(super().last_frame)


def read(file: File) -> list[Raw]:
    path = file.path
    with reading_as(path, "C3D"), open(path, "rb") as handle, warnings.catch_warnings():
        # It warns of absent analogue data, and of a short file, which is checked below.
        warnings.simplefilter("ignore")
        reader = _Reader(handle)
        frames = [points[:, :4] for _, points, _ in reader.read_frames()]
        if len(frames) != reader.frame_count:
            raise ValueError(f"it ends after {len(frames)} of {reader.frame_count} frames")
        points = np.stack(frames)

        def words(*keys: str) -> list[str]:
            found = filter(None, (reader.get(f"POINT:{key}") for key in keys))
            return [
                str(word).strip(" \0") for item in found for word in np.ravel(item.string_array)
            ]

        names = words("LABELS", "LABELS2", "LABELS3")[: points.shape[1]]
        names += map(str, range(len(names), points.shape[1]))
        computed = set(words(*_COMPUTED))
        kept = [i for i, name in enumerate(names) if name not in computed and name[:1] != "*"]
        units = reader.get("POINT:UNITS")
        scale = millimetres(units.string_value.strip(" \0") if units else "")
        times = np.arange(len(points)) / float(reader.point_rate)
    values = np.where(points[:, kept, 3:] < 0, np.nan, points[:, kept, :3] * scale)
    return [Raw(path, values, marker_layout(path, [names[i] for i in kept]), times=times)]
