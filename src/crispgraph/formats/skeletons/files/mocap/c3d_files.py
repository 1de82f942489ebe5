"""C3D, through the c3d library. ezc3d lacks MIPS files, and can hang on damaged ones."""

import os
import warnings
from functools import cached_property
from typing import Any

import c3d
import numpy as np

from crispgraph.formats.files import reading_as
from crispgraph.formats.skeletons.clues.joint_names import marker_layout
from crispgraph.formats.skeletons.files.raw import File, Raw
from crispgraph.formats.skeletons.files.text_exports import millimetres

# Vicon stores what its models compute among the markers.
_COMPUTED = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS")
_LARGEST_COUNT, _BLOCK = 65_535, 512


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

    # As a 16-bit number, it overflows when it is multiplied.
    point_used = property(lambda self: int(super().point_used))
    analog_per_frame = 1

    @cached_property
    def analog_used(self) -> int:
        """A frame's analogue samples: of the file's two counts, the one that it can hold."""
        stated = int(super().analog_used) * int(self.header.analog_per_frame)
        frames = int(self.header.last_frame) - int(self.header.first_frame) + 1
        counted = int(self.header.analog_count)
        return stated if self._frames_in_file(stated) >= frames else counted

    def _frames_in_file(self, analogue: int) -> int:
        size = os.fstat(self._handle.fileno()).st_size - (int(self.header.data_block) - 1) * _BLOCK
        return size // max((4 * self.point_used + analogue) * (4 if self.point_scale < 0 else 2), 1)

    def get_analog_transform(self) -> tuple[float, float]:
        """Analogue samples are only skipped, so their scales need not be sound."""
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
        if (last := int(super().last_frame)) != _LARGEST_COUNT:
            return last
        # The header can count no further, so the file's length tells.
        return max(last, self.first_frame - 1 + self._frames_in_file(self.analog_used))


def read(file: File) -> list[Raw]:
    path = file.path
    with reading_as(path, "C3D"), open(path, "rb") as handle, warnings.catch_warnings():
        # It warns of absent analogue data, and of a short file, which is checked below.
        warnings.simplefilter("ignore")
        reader = _Reader(handle)
        frames = [points[:, :4] for _, points, _ in reader.read_frames()]
        if len(frames) != reader.frame_count:
            raise ValueError(f"it ends after {len(frames)} of {reader.frame_count} frames")
        while len(frames) > _LARGEST_COUNT and not frames[-1].any():  # the last block's padding
            frames.pop()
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
