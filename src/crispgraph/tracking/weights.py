"""MediaPipe's networks (Apache-2.0): fetched once, or found where the user says."""

import hashlib
import os
import zipfile
from collections.abc import Iterator
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

from crispgraph.core.file_kinds import WEIGHTS
from crispgraph.core.writing import PathLike, make_folder, write_atomically
from crispgraph.tracking.libraries import TrackerMissing

HOST = "https://storage.googleapis.com/mediapipe-assets"
VARIABLE = "CRISPGRAPH_WEIGHTS"
_MOST_BYTES = 1 << 24
_REMEDY = (
    "Run `pip download --no-deps mediapipe==0.10.21`, and give that wheel, or a folder with its "
    f".tflite files, as --weights or in {VARIABLE}."
)


class Weights(NamedTuple):
    """A file as `third_party/external_files.bzl` of MediaPipe's source pins it."""

    name: str
    generation: int
    sha256: str

    def load(self, given: PathLike | None = None) -> bytes:
        """From a folder or zip file, if one is given; otherwise from the cache or the host."""
        if given := given or os.environ.get(VARIABLE):
            return self._find(Path(given))
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "crispgraph"
        if (kept := cache / self.name).is_file() and self._is(content := kept.read_bytes()):
            return content
        content = self._fetch()
        make_folder(cache)
        write_atomically(kept, content, WEIGHTS)
        return content

    def _is(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256

    def _find(self, place: Path) -> bytes:
        try:
            content = next(filter(self._is, _networks_in(place)), None)
        except (OSError, zipfile.BadZipFile) as error:
            raise TrackerMissing(f"{place} cannot be read ({error}). {_REMEDY}") from error
        if content is None:
            raise TrackerMissing(f"{place} has no {self.name} with the right checksum. {_REMEDY}")
        return content

    def _fetch(self) -> bytes:
        address = f"{HOST}/{self.name}?generation={self.generation}"
        try:
            with urlopen(address, timeout=30) as response:
                content = response.read(_MOST_BYTES)
        except (OSError, HTTPException) as error:
            raise TrackerMissing(f"{address} cannot be fetched ({error}). {_REMEDY}") from error
        if not self._is(content):
            raise TrackerMissing(f"{address} gave a file with the wrong checksum. {_REMEDY}")
        return content


def _networks_in(place: Path) -> Iterator[bytes]:
    if place.is_dir():
        yield from map(Path.read_bytes, place.rglob("*.tflite"))
        return
    with zipfile.ZipFile(place) as archive:
        yield from (archive.read(name) for name in archive.namelist() if name.endswith(".tflite"))
