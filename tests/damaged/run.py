"""Feed the readers seeded, damaged copies of good files, under caps on time and memory.

    python -m tests.damaged.run [--rounds N] [--first N] [--only meshes graphs/tu ...]

Each must end in a result, or in an `InputError` that names a file, and warn of nothing. To see a
fault's traceback, give its sample to --only and its round to --first, with --rounds 1.
"""

import argparse
import faulthandler
import random
import re
import resource
import signal
import sys
import tempfile
import traceback
import warnings
from collections import Counter
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import psutil

from crispgraph.core.errors import InputError
from crispgraph.formats.tables import arrow
from tests.damaged.damage import damage_for

GROUPS = ("recordings", "graphs", "meshes", "ratings", "models")
CPU_SECONDS = 5
STUCK_SECONDS = 120
MEMORY_BYTES = 500_000_000


class TooSlow(BaseException):
    """Not an `Exception`, which a reader would blame on the file."""


def _stop(*_):
    raise TooSlow


@contextmanager
def caps():
    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(
        resource.RLIMIT_AS, (psutil.Process().memory_info().vms + MEMORY_BYTES, limits[1])
    )
    # The signal waits for compiled code to return; the second timer does not.
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    faulthandler.dump_traceback_later(STUCK_SECONDS, exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
        signal.setitimer(signal.ITIMER_PROF, 0)
        resource.setrlimit(resource.RLIMIT_AS, limits)


def outcome(sample, folder):
    """Whether the files were read or refused. Anything else is raised."""
    # Recorded, since a reader would blame a raised warning on the file, and so hide it.
    with warnings.catch_warnings(record=True) as warned, caps():
        warnings.simplefilter("always", RuntimeWarning)
        try:
            sample.read(folder)
            result = "read"
        except InputError as error:
            assert str(folder) in str(error), f"no file is named in: {error}"
            # NumPy only reserves what an .npy header declares; other readers would fill it.
            reserved = ".npy " in str(error) or ".npz " in str(error)
            assert reserved or not re.search("memory holds|alloc", str(error)), str(error)
            result = "refused"
    assert not warned, f"{warned[0].message} ({Path(warned[0].filename).name}:{warned[0].lineno})"
    return result


def faults_of(name, sample, rounds, folder, tally):
    good = {}
    for file, content in (sample.files | sample.intact).items():
        good[file] = content.encode() if isinstance(content, str) else content
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(good[file])
    # The good files must read, and doing so imports and compiles outside the caps.
    sample.read(folder)
    for number in rounds:
        rng = random.Random(f"{name} {number}")
        file = rng.choice(sorted(sample.files))
        damage = damage_for(Path(file).suffix, rng)
        (folder / file).write_bytes(damage(good[file], rng))
        # Small files would otherwise reach only one of the two number parsers.
        arrow._cells_before_arrow = number % 2 * 10**9
        try:
            tally[outcome(sample, folder)] += 1
        except (Exception, TooSlow) as error:
            if len(rounds) == 1:
                raise
            tally["faults"] += 1
            place = traceback.extract_tb(error.__traceback__)[-1]
            yield (
                f"{name} round {number}, {damage.__name__}: {type(error).__name__} "
                f"at {Path(place.filename).name}:{place.lineno}: {str(error)[:200]!r}"
            )
        (folder / file).write_bytes(good[file])


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rounds", type=int, default=1000, help="damaged copies of each sample")
    parser.add_argument("--first", type=int, default=0, help="the first round's number, its seed")
    parser.add_argument("--only", nargs="+", default=GROUPS, help="GROUP or GROUP/SAMPLE")
    arguments = parser.parse_args()
    rounds, tally = range(arguments.first, arguments.first + arguments.rounds), Counter()
    signal.signal(signal.SIGPROF, _stop)
    faulthandler.enable()
    # Libraries that only some damage calls for are loaded now: their size is no reader's fault.
    for library in ("pyarrow.compute", "scipy.sparse.csgraph", "scipy.spatial"):
        import_module(library)
    for group, _, only in (choice.partition("/") for choice in arguments.only):
        samples = import_module(f"tests.damaged.{group}").samples()
        for name in [only] if only else samples:
            with tempfile.TemporaryDirectory() as folder:
                for fault in faults_of(
                    f"{group}/{name}", samples[name], rounds, Path(folder), tally
                ):
                    print(fault, flush=True)
    print(", ".join(f"{tally[kind]:,} {kind}" for kind in ("read", "refused", "faults")))
    sys.exit(bool(tally["faults"]))


if __name__ == "__main__":
    main()
