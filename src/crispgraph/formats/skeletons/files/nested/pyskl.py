"""The annotation pickles of pyskl and mmaction2."""

from typing import Any

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.files import reading_as
from crispgraph.formats.pickles import as_array
from crispgraph.formats.skeletons.files.raw import File, Raw
from crispgraph.formats.skeletons.log import Log
from crispgraph.formats.words import split_named
from crispgraph.skeleton.body.layouts import BUILT_IN

_LAYOUTS = {(17, 2): BUILT_IN["coco-17"], (25, 3): BUILT_IN["kinect-v2"]}


def read_annotations(file: File, content: Any) -> list[Raw] | None:
    """One annotation, a list of them, or a whole set as {split, annotations}."""
    path, log = file.path, file.reading.log
    splits: dict[str, str] = {}
    if isinstance(content, dict) and "annotations" in content:
        with reading_as(path, "pyskl annotations"):
            splits = _splits(path, content.get("split", {}), log)
        content = content["annotations"]
    entries = content if isinstance(content, list) else [content]
    if not entries or not all(isinstance(entry, dict) and "keypoint" in entry for entry in entries):
        return None

    def raw_of(numbered: tuple[int, dict[str, Any]]) -> Raw:
        index, entry = numbered
        name = _word(entry.get("frame_dir", entry.get("filename"))) or str(index)
        raw = _raw(path if len(entries) == 1 else f"{path}:{name}", entry)
        return raw._replace(split=splits.get(name))

    raws = log.each(raw_of, enumerate(entries))
    if splits and (unlisted := sum(raw.split is None for raw in raws)):
        log.notes.append(f"{path}: left out {unlisted} annotations that are in no split.")
    return [raw for raw in raws if raw.split or not splits]


def _word(value: Any) -> str | None:
    return str(value) if isinstance(value, str | int) else None


def _raw(source: str, entry: dict[str, Any]) -> Raw:
    try:
        points = as_array(entry["keypoint"]).astype(np.float32).swapaxes(0, 1)
        scores = entry.get("keypoint_score")
        confidence = None if scores is None else as_array(scores).astype(np.float32).swapaxes(0, 1)
        if points.ndim != 4 or (confidence is not None and confidence.shape != points.shape[:3]):
            raise ValueError("the shapes do not fit")
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{source}: {error}. Store 'keypoint' as an array (people, frames, joints, 2 or 3) "
            "and 'keypoint_score' as (people, frames, joints)."
        ) from error
    return Raw(
        source,
        points,
        _LAYOUTS.get(points.shape[2:]),
        has_channels=confidence is None,
        confidence=confidence,
        label=_word(entry.get("label")),
        is_trimmed=True,
    )


def _splits(path: str, lists: dict[str, list[str]], log: Log) -> dict[str, str]:
    """The first protocol of those in the file: train and test, xsub_train and xsub_val, …"""
    protocols: dict[str, dict[str, list[str]]] = {}
    for key, names in lists.items():
        protocol, _, word = key.rstrip("0123456789").rpartition("_")
        if split := split_named(word):
            protocols.setdefault(protocol + key[len(key.rstrip("0123456789")) :], {})[split] = names
    if not protocols:
        return {}
    name, chosen = next(iter(protocols.items()))
    if len(protocols) > 1:
        log.notes.append(f"{path}: using the split {name!r}, the first of {len(protocols)}.")
    if "test" not in chosen and "validation" in chosen:
        # These sets report their results on what they call "val".
        chosen["test"] = chosen.pop("validation")
    return {_word(clip) or "": split for split, clips in chosen.items() for clip in clips}
