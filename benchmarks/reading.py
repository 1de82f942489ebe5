"""Time `read_dataset` against loops of pandas.read_csv and numpy.loadtxt over the same files.

    python benchmarks/reading.py FPHA_FOLDER [--copies 1 10] [--repeats 3]

FPHA is copied into a temporary folder, as its own text files and as CSV files with a header in
class folders. The peers are handed the list of files and only parse them.
"""

import argparse
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd

from crispgraph.formats.datasets import read_dataset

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


def measure(folder: Path, paths: list[Path], as_csv: bool, repeats: int, clock) -> str:
    pandas_options = {} if as_csv else {"sep": r"\s+", "header": None}
    numpy_options = {"delimiter": ",", "skiprows": 1} if as_csv else {}
    readers = {
        "crispgraph": lambda: read_dataset(folder),
        "pandas": lambda: [pd.read_csv(path, **pandas_options).to_numpy() for path in paths],
        "loadtxt": lambda: [np.loadtxt(path, **numpy_options) for path in paths],
    }
    best = dict.fromkeys(readers, np.inf)
    for _ in range(repeats):
        for name, read in readers.items():
            start = clock()
            read()
            best[name] = min(best[name], clock() - start)
    tracemalloc.start()
    read_dataset(folder)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    ours = best.pop("crispgraph")
    ratios = [f"{name} {seconds:.2f} s ({seconds / ours:.2f}×)" for name, seconds in best.items()]
    return f"crispgraph {ours:.2f} s, peak {peak / 1e6:.0f} MB; {'; '.join(ratios)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("fpha", type=Path)
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is not idle")
    arguments = parser.parse_args()
    clips = sorted(arguments.fpha.rglob("skeleton.txt"))
    if not clips:
        parser.error(f"there is no skeleton.txt below {arguments.fpha}")
    clock = time.process_time if arguments.cpu_time else time.perf_counter
    for copies in arguments.copies:
        for as_csv in (False, True):
            with tempfile.TemporaryDirectory() as folder:
                paths = copy_fpha(clips, Path(folder), copies, as_csv)
                result = measure(Path(folder), paths, as_csv, arguments.repeats, clock)
            print(f"{len(paths)} {'CSV' if as_csv else 'text'} files: {result}", flush=True)


if __name__ == "__main__":
    main()
