"""The one model file format: safetensors arrays with a JSON description."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from crispgraph.core import file_kinds
from crispgraph.core.errors import InputError
from crispgraph.core.writing import PathLike, write_atomically

FORMAT_VERSION = 2
METADATA_KEY = "crispgraph"
CHECKPOINT = "checkpoint"
"""The kind of file that holds unfinished training."""


@dataclass(frozen=True)
class ModelFile:
    """What a model file holds: the kind of model, its settings and its arrays."""

    kind: str
    settings: dict[str, Any]
    arrays: dict[str, np.ndarray]

    def to_bytes(self) -> bytes:
        description = {"format": FORMAT_VERSION, "kind": self.kind, "settings": self.settings}
        description["checksum"] = self._checksum()
        return safetensors.numpy.save(
            {name: np.ascontiguousarray(array) for name, array in self.arrays.items()},
            metadata={METADATA_KEY: json.dumps(description, separators=(",", ":"))},
        )

    def _checksum(self) -> int:
        """Without it, a damaged weight would just give other predictions."""
        checksum = zlib.crc32(json.dumps([self.kind, self.settings]).encode())
        for name, array in sorted(self.arrays.items()):
            stored = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
            checksum = zlib.crc32(f"{name} {stored.dtype.str} {stored.shape}".encode(), checksum)
            checksum = zlib.crc32(stored.reshape(-1).view(np.uint8).data, checksum)
        return checksum

    def write(self, path: PathLike) -> None:
        kind = file_kinds.CHECKPOINT if self.kind == CHECKPOINT else file_kinds.MODEL
        write_atomically(path, self.to_bytes(), kind)

    @classmethod
    def read(cls, path: PathLike) -> "ModelFile":
        if not Path(path).is_file():
            raise InputError(f"{path} is not a file. Give the path of a saved model.")
        try:
            with safetensors.safe_open(path, framework="numpy") as file:
                description = _describe(path, file.metadata() or {})
                arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            model = cls(description["kind"], description["settings"], arrays)
            if "checksum" in description and description["checksum"] != model._checksum():
                raise ValueError("its checksum does not match")
            return model
        except InputError:
            raise
        except (
            safetensors.SafetensorError,
            KeyError,
            OSError,
            RecursionError,
            TypeError,
            ValueError,
        ) as error:
            raise damaged(path, error) from error


def damaged(path: PathLike, cause: object) -> InputError:
    return InputError(
        f"{path} is cut short, damaged or not a model file ({cause}). "
        "Copy it again, or train a new model."
    )


def _describe(path: PathLike, metadata: dict[str, str]) -> dict[str, Any]:
    if METADATA_KEY not in metadata:
        raise InputError(f"{path} was not saved by crispgraph. Give the path of a saved model.")
    description: dict[str, Any] = json.loads(metadata[METADATA_KEY])
    if description["format"] > FORMAT_VERSION:
        raise InputError(
            f"{path} has model format {description['format']}, and this crispgraph reads formats "
            f"up to {FORMAT_VERSION}. Upgrade crispgraph to open it."
        )
    return description
