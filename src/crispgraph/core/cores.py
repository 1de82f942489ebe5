"""How many threads a job may keep busy."""

import os


def allowed_cores() -> int:
    """The cores that this process may use, within its affinity, its quota and `OMP_NUM_THREADS`.

    joblib, Dask and `torchrun` set that variable in each worker to the worker's share.
    """
    # joblib is slow to import, and prediction has no need of it.
    from joblib import cpu_count

    cores = cpu_count(only_physical_cores=True)
    share = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    return min(cores, int(share) or cores) if share.isdigit() else cores


def wait_politely() -> None:
    """Have OpenMP's idle threads sleep soon. It takes effect only before torch is imported.

    By default they spin for milliseconds, and two trainings at once then take many times as long.
    """
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", "1000")
