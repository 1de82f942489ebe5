"""Time the readers against their peers.

    python benchmarks/reading.py clips FPHA_FOLDER [--copies 1 10]
    python benchmarks/reading.py table [--rows 2000000]
    python benchmarks/reading.py meshes [--vertices 500000]

`clips` copies FPHA into a temporary folder, as its own text files and as CSV files with a header in
class folders; the peers are handed the list of files and only parse them. `table` is one CSV file
in long format. `meshes` writes a bumpy torus in each format, and needs trimesh and meshio.
"""

import argparse
import shutil
import tempfile
import time
import tracemalloc
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from crispgraph import read_dataset, read_mesh

HEADER = ",".join(["frame", *(f"{axis}{joint}" for joint in range(21) for axis in "xyz")]) + "\n"


def copy_fpha(clips: list[Path], folder: Path, copies: int, as_csv: bool) -> list[Path]:
    paths = []
    for copy in range(copies):
        for clip in clips:
            subject, action, take = clip.parts[-4:-1]
            text = clip.read_text()
            if as_csv:
                path = folder / action / f"{subject}_{copy}_{take}.csv"
                text = HEADER + "".join(",".join(row.split()) + "\n" for row in text.splitlines())
            else:
                path = folder / subject / action / f"{copy * 100 + int(take)}" / clip.name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            paths.append(path)
    return paths


def measure(ours, peers: dict, arguments) -> str:
    """The best of some rounds, taking turns, after one that warms up."""
    clock = time.process_time if arguments.cpu_time else time.perf_counter
    readers = {"crispgraph": ours, **peers}
    best = dict.fromkeys(readers, np.inf)
    for _ in range(arguments.repeats + 1):
        for name, read in readers.items():
            start = clock()
            read()
            best[name] = min(best[name], clock() - start)
    tracemalloc.start()
    ours()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    own = best.pop("crispgraph")
    ratios = [f"{name} {seconds:.3f} s ({seconds / own:.2f}×)" for name, seconds in best.items()]
    return f"crispgraph {own:.3f} s, peak {peak / 1e6:.0f} MB; {'; '.join(ratios)}"


def read_each(read, paths, **options):
    return [np.asarray(read(path, **options)) for path in paths]


def clips(arguments, scratch: Path):
    if not (originals := sorted(arguments.fpha.rglob("skeleton.txt"))):
        raise SystemExit(f"There is no skeleton.txt below {arguments.fpha}.")
    for copies, as_csv in product(arguments.copies, (False, True)):
        paths = copy_fpha(originals, folder := scratch / "clips", copies, as_csv)
        pandas_options = {} if as_csv else {"sep": r"\s+", "header": None}
        numpy_options = {"delimiter": ",", "skiprows": 1} if as_csv else {}
        peers = {
            "pandas": partial(read_each, pd.read_csv, paths, **pandas_options),
            "loadtxt": partial(read_each, np.loadtxt, paths, **numpy_options),
        }
        name = f"{len(paths)} {'CSV' if as_csv else 'text'} files"
        yield name, partial(read_dataset, folder), peers
        shutil.rmtree(folder)


def table(arguments, scratch: Path):
    clip, frame, joint = np.indices((arguments.rows // (50 * 21), 50, 21)).reshape(3, -1)
    x, y, z = np.random.default_rng(0).random((3, len(clip))).round(6)
    label = np.array(["wave", "clap", "point"])[clip % 3]
    columns = {"clip": clip, "label": label, "frame": frame, "landmark": joint}
    pd.DataFrame(columns | {"x": x, "y": y, "z": z}).to_csv(path := scratch / "a.csv", index=False)

    def pivoted():
        rows = pd.read_csv(path)
        wide = rows.pivot(index=["clip", "frame"], columns="landmark", values=["x", "y", "z"])
        return [frames.to_numpy() for _, frames in wide.groupby("clip")]

    peers = {"pandas, parsing only": partial(pd.read_csv, path), "pandas, to clips": pivoted}
    yield f"{len(clip):,} rows", partial(read_dataset, path), peers


def torus(vertices: int):
    side = round(vertices**0.5)
    u, v = np.indices((side, side)).reshape(2, -1) * 2 * np.pi / side
    tube = 1 + np.random.default_rng(0).random(side**2) / side
    ring = 3 + tube * np.cos(v)
    points = np.column_stack([ring * np.cos(u), ring * np.sin(u), tube * np.sin(v)])
    grid = np.arange(side**2).reshape(side, side)
    a, b, c, d = (np.roll(grid, by, (0, 1)).ravel() for by in [(0, 0), (1, 0), (1, 1), (0, 1)])
    return points, np.column_stack([a, b, c, a, c, d]).reshape(-1, 3)


def meshes(arguments, scratch: Path):
    import meshio
    import potpourri3d
    import trimesh

    mesh = trimesh.Trimesh(*torus(arguments.vertices), process=False)
    forms = {
        "plain.obj": {},
        "normals.obj": {"include_normals": True},
        "text.off": {},
        "text.ply": {"encoding": "ascii"},
        "binary.ply": {},
        "text.stl": {"file_type": "stl_ascii"},
        "binary.stl": {},
    }
    for name, options in forms.items():
        mesh.export(path := str(scratch / name), **options)
        if name == "text.stl":
            # potpourri3d fails on empty lines.
            Path(path).write_text(Path(path).read_text().replace("\n\n", "\n"))
        # trimesh needs its processing only to weld STL, which potpourri3d does not do at all.
        peers = {
            "trimesh": partial(trimesh.load_mesh, path, process=name.endswith(".stl")),
            "potpourri3d": partial(potpourri3d.read_mesh, path),
            "meshio": partial(meshio.read, path),
        }
        yield f"{name}, {Path(path).stat().st_size / 1e6:.0f} MB", partial(read_mesh, path), peers
        Path(path).unlink()


def main() -> None:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--repeats", type=int, default=3)
    shared.add_argument("--cpu-time", action="store_true", help="for a machine that is not idle")
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    commands = parser.add_subparsers(required=True)
    options = {}
    for cases in (clips, table, meshes):
        options[cases] = commands.add_parser(cases.__name__, parents=[shared])
        options[cases].set_defaults(cases=cases)
    options[clips].add_argument("fpha", type=Path)
    options[clips].add_argument("--copies", type=int, nargs="+", default=[1, 10])
    options[table].add_argument("--rows", type=int, default=2_000_000)
    options[meshes].add_argument("--vertices", type=int, default=500_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name, ours, peers in arguments.cases(arguments, Path(scratch)):
            print(f"{name}: {measure(ours, peers, arguments)}", flush=True)


if __name__ == "__main__":
    main()
