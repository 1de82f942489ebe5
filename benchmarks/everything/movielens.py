"""The race with Surprise on MovieLens-100K, in the folder that CRISPGRAPH_RATINGS names."""

from benchmarks.completion import read
from benchmarks.everything.completion import races


def cases(folder):
    return races(*read("MovieLens-100K"), with_slow_peer=True)
