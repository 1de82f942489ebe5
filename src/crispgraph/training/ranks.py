"""This process's place among those that `torchrun` started. It imports no torch."""

import multiprocessing
import os


def rank_and_count() -> tuple[int, int]:
    """(0, 1) for a process that trains alone, as joblib's workers do even under `torchrun`."""
    launched = "TORCHELASTIC_RUN_ID" in os.environ
    if not launched or multiprocessing.current_process().name != "MainProcess":
        return 0, 1
    return int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])


def is_leader() -> bool:
    """Whether this is the one process that writes and prints."""
    return rank_and_count()[0] == 0


def my_share(examples: int, fewest: int = 1) -> tuple[slice, float]:
    """This process's part of a batch, and the factor on its mean loss.

    With that factor, the mean over the processes is the mean over the batch, even when the parts
    are uneven. A batch too small to give each process `fewest` examples goes whole to all.
    """
    rank, count = rank_and_count()
    if examples < fewest * count:
        return slice(0, examples), 1.0
    start, stop = examples * rank // count, examples * (rank + 1) // count
    return slice(start, stop), (stop - start) * count / examples
