import os

import joblib
import pytest

from crispgraph.core.cores import allowed_cores, wait_politely


@pytest.mark.parametrize(("share", "cores"), [("", 8), ("3", 3), ("2,1", 2), ("99", 8), ("0", 8)])
def test_a_worker_keeps_to_its_share_of_the_cores(monkeypatch, share, cores):
    monkeypatch.setattr(joblib, "cpu_count", lambda only_physical_cores: 8)
    monkeypatch.setenv("OMP_NUM_THREADS", share)
    assert allowed_cores() == cores


@pytest.mark.parametrize(
    ("given", "spins"),
    [({}, "1000"), ({"GOMP_SPINCOUNT": "5"}, "5"), ({"OMP_WAIT_POLICY": "active"}, None)],
)
def test_idle_threads_sleep_soon_unless_the_user_has_chosen(monkeypatch, given, spins):
    monkeypatch.setattr(os, "environ", dict(given))
    wait_politely()
    assert os.environ.get("GOMP_SPINCOUNT") == spins
