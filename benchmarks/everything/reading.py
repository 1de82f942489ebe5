"""The readers. The peers are handed the files' paths, and only parse them."""

from functools import partial
from pathlib import Path

import meshio
import numpy as np
import pandas as pd
import potpourri3d
import pyarrow
import pyarrow.csv
import trimesh
from scipy import sparse

import crispgraph as cg
from benchmarks.everything import inputs
from benchmarks.everything.table import Case, Work

MESH_FORMS = {
    "OBJ": ("mesh.obj", {}),
    "OFF": ("mesh.off", {}),
    "text PLY": ("text.ply", {"encoding": "ascii"}),
    "binary PLY": ("binary.ply", {}),
    "text STL": ("text.stl", {"file_type": "stl_ascii"}),
    "binary STL": ("binary.stl", {}),
}


def read_each(read, paths, **options):
    return [read(path, **options) for path in paths]


def bytes_of(*paths):
    return Work(bytes_moved=sum(Path(path).stat().st_size for path in paths))


def table_peers(*paths):
    return {
        "`pandas.read_csv`": partial(read_each, pd.read_csv, paths),
        "`pyarrow.csv`": partial(read_each, pyarrow.csv.read_csv, paths),
    }


def clips(folder, count):
    data, store = inputs.write_clips(folder / "clips", count), folder / "all.clips"
    paths = sorted(data.rglob("*.csv"))
    parse = partial(read_each, np.loadtxt, paths, delimiter=",", skiprows=1)
    peers = {"`numpy.loadtxt`": parse}
    if count == inputs.CLIPS[0]:
        peers["`pandas.read_csv`"] = partial(read_each, pd.read_csv, paths)
    case = partial(Case, size=count, unit="clips", work=bytes_of(*paths))
    yield case("`read_dataset`, CSV files", ours=partial(cg.read_dataset, data), peers=peers)

    arrays = [folder / f"{number}.npy" for number in range(count)]
    for path, clip in zip(arrays, inputs.gestures(count)[0], strict=True):
        np.save(path, clip)
    packing = partial(cg.write_store, data, store)
    yield case("`write_store`", ours=packing, peers={"`numpy.loadtxt`": parse})
    if not store.exists():
        packing()
    yield case(
        "`read_dataset`, all of a store",
        ours=lambda: [np.array(clip) for clip in cg.read_dataset(store).clips],
        peers={"`numpy.load` for each clip": partial(read_each, np.load, arrays)},
        work=bytes_of(store),
    )


def long_table(folder, count):
    clip, frame, joint = np.indices((count, 30, 21)).reshape(3, -1)
    x, y, z = inputs.points(len(clip), 3).T.round(5)
    label = np.array(["wave", "clap", "point"])[clip % 3]
    columns = {"clip": clip, "label": label, "frame": frame, "landmark": joint}
    path = folder / "long.csv"
    plain = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pyarrow.table(columns | {"x": x, "y": y, "z": z}), path, plain)

    def pivoted():
        rows = pd.read_csv(path)
        wide = rows.pivot(index=["clip", "frame"], columns="landmark", values=["x", "y", "z"])
        return [frames.to_numpy() for _, frames in wide.groupby("clip")]

    ours, peers = partial(cg.read_dataset, path), {"pandas, with a pivot": pivoted}
    yield Case("`read_dataset`, one long table", len(clip), "rows", ours, peers, bytes_of(path))


def graph_tables(folder, nodes):
    paths = list(inputs.write_graph(folder / "graph", nodes).iterdir())
    ours = partial(cg.read_graph, folder / "graph")
    yield Case("`read_graph`", nodes, "nodes", ours, table_peers(*paths), bytes_of(*paths))


def graph_collection(folder, count):
    graphs, features, labels = inputs.molecules(count)
    columns = {
        "A": np.column_stack(sparse.block_diag([graph.adjacency for graph in graphs]).coords) + 1,
        "graph_indicator": np.repeat(np.arange(count) + 1, [graph.n_nodes for graph in graphs]),
        "node_labels": np.concatenate(features).argmax(axis=1),
        "graph_labels": labels,
    }
    (data := folder / "TU").mkdir()
    for name, values in columns.items():
        np.savetxt(data / f"TU_{name}.txt", values, "%d", ", ")
    ours, paths = partial(cg.read_graphs, data), list(data.iterdir())
    yield Case("`read_graphs`", count, "graphs", ours, table_peers(*paths), bytes_of(*paths))


def ratings(folder, count):
    path = inputs.write_ratings(folder / "ratings.csv", count)
    ours = partial(cg.read_ratings, path)
    yield Case("`read_ratings`", count, "ratings", ours, table_peers(path), bytes_of(path))


def meshes(folder, vertices):
    [body], _ = inputs.bodies(1, vertices)
    mesh = trimesh.Trimesh(body.vertices, body.faces, process=False)
    for form, (name, options) in MESH_FORMS.items():
        mesh.export(path := str(folder / name), **options)
        if form == "text STL":
            # potpourri3d fails on empty lines.
            Path(path).write_text(Path(path).read_text().replace("\n\n", "\n"))
        # trimesh needs its processing only to weld STL, which potpourri3d does not do at all.
        peers = {
            "trimesh": partial(trimesh.load_mesh, path, process="STL" in form),
            "potpourri3d": partial(potpourri3d.read_mesh, path),
            "meshio": partial(meshio.read, path),
        }
        ours = partial(cg.read_mesh, path)
        yield Case(f"`read_mesh`, {form}", vertices, "vertices", ours, peers, bytes_of(path))
    path = folder / MESH_FORMS["binary PLY"][0]
    ours = partial(cg.write_mesh, folder / "ours.ply", body)
    peers = {"trimesh": partial(mesh.export, path)}
    yield Case("`write_mesh`", vertices, "vertices", ours, peers, bytes_of(path))


def cases(folder):
    for reader, sizes in {
        clips: inputs.CLIPS,
        long_table: (300, 3000),
        graph_tables: inputs.NODES,
        graph_collection: inputs.GRAPHS,
        ratings: inputs.RATINGS,
        meshes: inputs.VERTICES,
    }.items():
        for size in sizes:
            (own := folder / f"{reader.__name__}{size}").mkdir()
            yield from reader(own, size)
