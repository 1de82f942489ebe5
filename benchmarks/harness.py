"""What every benchmark shares: one thread, stored runs and tables."""

import json
import statistics
from pathlib import Path

from threadpoolctl import threadpool_limits

RESULTS = Path(__file__).parent / "results"


def one_thread():
    """Call after the imports, so that every thread pool is loaded."""
    threadpool_limits(1)


def stored(benchmark, key, measure):
    """The result of `measure()`, kept on disk so that an interrupted benchmark resumes."""
    path = RESULTS / benchmark / f"{'-'.join(map(str, key))}.json"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft")
        draft.write_text(json.dumps(measure()))
        draft.replace(path)
    return json.loads(path.read_text())


def percent(shares):
    """Mean ± sample standard deviation."""
    mean = f"{100 * statistics.mean(shares):.1f}"
    return f"{mean} ± {100 * statistics.stdev(shares):.1f}" if len(shares) > 1 else mean


def print_table(header, rows):
    """Markdown, a row at a time as each is measured."""
    print("", "| " + " | ".join(header) + " |", "|" + "---|" * len(header), sep="\n")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
