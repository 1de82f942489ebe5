"""SLEAP's analysis files: a CSV row for each animal and frame, or arrays in HDF5."""

import numpy as np

from crispgraph.core.names import name_key
from crispgraph.formats.skeletons.clues.joint_names import marker_layout
from crispgraph.formats.skeletons.files.arrays.hdf5 import datasets_in, is_hdf5, open_hdf5
from crispgraph.formats.skeletons.files.detections import by_frame
from crispgraph.formats.skeletons.files.raw import File, Raw
from crispgraph.formats.skeletons.files.text_exports import check_no_totals
from crispgraph.formats.skeletons.options import MAX_PEOPLE
from crispgraph.formats.tables.columns import complete_numbers
from crispgraph.formats.tables.table import parse_table
from crispgraph.skeleton.body.layout import Layout


def read(file: File) -> list[Raw] | None:
    if is_hdf5(file.path):
        return _read_hdf5(file.path)
    if "instance.score" not in file.start:
        return None
    table = parse_table(file.path, file.text)
    place = {name_key(name): at for at, name in enumerate(table.header or ())}
    names = [name[:-2] for name in table.header or () if name.lower().endswith(".x")]
    keys = [name_key(name) + part for name in names for part in ("x", "y", "score")]
    if not names or not {"track", "frameidx", *keys} <= set(place):
        return None
    check_no_totals(file)
    body = table.body
    points = body.numbers([place[key] for key in keys]).reshape(body.rows, -1, 3)
    frames = complete_numbers(table, [place["frameidx"]])[:, 0]
    numbers, values = by_frame(file.path, frames, body.words(place["track"]), points)
    layout = marker_layout(file.path, names)
    return [
        Raw(file.path, values[..., :2], layout, confidence=values[..., 2], frame_numbers=numbers)
    ]


def _read_hdf5(path: str) -> list[Raw] | None:
    with open_hdf5(path) as content:
        found = datasets_in(path, content)
        if not {"tracks", "node_names"} <= set(found):
            return None
        names, tracks = [name.decode() for name in found["node_names"][()]], found["tracks"][()]
        scores = found["point_scores"][()] if "point_scores" in found else None
        # By default the axes are reversed, for MATLAB.
        if tracks.shape[1:3] == (2, len(names)):
            tracks, scores = tracks.T, None if scores is None else scores.T
        if tracks.shape[1:3] != (len(names), 2):
            raise ValueError(f"tracks of the shape {tracks.shape} do not fit {len(names)} nodes")
        scores = np.full_like(tracks[:, :, 0], np.nan) if scores is None else scores
        values = np.concatenate([tracks, scores[:, :, None]], axis=2).transpose(0, 3, 1, 2)
        bones = found["edge_inds"][()].reshape(-1, 2).tolist() if "edge_inds" in found else []
        layout = Layout.from_dict(marker_layout(path, names, bones).to_dict())
    if values.shape[1] > MAX_PEOPLE:  # an animal that is lost comes back as a new track
        absent = np.isnan(values[..., 0]).all(axis=2)
        present = absent.argsort(axis=1, kind="stable")[:, : (~absent).sum(axis=1).max()]
        values = np.take_along_axis(values, present[:, :, None, None], axis=1)
    return [Raw(path, values[..., :2], layout, confidence=values[..., 2])]
