"""Time every public feature beside its peers. Linux only; see docs/speed.md.

make bench-env
.venv-bench/bin/python -m benchmarks.everything [area ...]
"""

import argparse
import logging
import os
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

from benchmarks.harness import print_table

AREAS = [
    "startup",
    "reading",
    "skeletons",
    "graphs",
    "layers",
    "classifiers",
    "meshes",
    "matching",
    "completion",
    "commands",
]
REAL_DATA = ["fpha", "cora", "movielens"]
THREADS = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"]


def run(area, cpu_time):
    from benchmarks.everything import table, timing

    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    timing.BY_CPU_TIME = cpu_time
    # In memory, so that no disk is timed.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        cases = import_module(f"benchmarks.everything.{area}").cases(Path(folder))
        print(f"\n### {area}\n\n{table.machine()}")
        print_table(table.HEADER, table.rows(cases))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    listing = f"{', '.join(AREAS)}; and only on request {', '.join(REAL_DATA)}"
    parser.add_argument("areas", nargs="*", default=AREAS, metavar="area", help=listing)
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is not idle")
    parser.add_argument("--threads", type=int, default=1, help="for us and for the peers")
    options = parser.parse_args()
    if unknown := set(options.areas) - {*AREAS, *REAL_DATA}:
        parser.error(f"There is no area {unknown.pop()}. Choose from {listing}.")
    os.environ |= dict.fromkeys(THREADS, str(options.threads))
    for area in options.areas:
        start = time.perf_counter()
        # A fresh process, so that no area inherits another's memory or imports.
        with ProcessPoolExecutor(1, get_context("fork")) as pool:
            pool.submit(run, area, options.cpu_time).result()
        print(f"{area} took {time.perf_counter() - start:.0f} s.", file=sys.stderr)


if __name__ == "__main__":
    main()
