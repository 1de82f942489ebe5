import threading
from functools import partial

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from crispgraph.core.threads import Team, team_for
from crispgraph.shapes.synthetic import sphere


@given(st.lists(st.integers(0, 9), max_size=20), st.integers(1, 5))
def test_shares_hold_each_row_once(work, size):
    shares, rows = Team(size).shares(np.cumsum([0, *work])), list(range(len(work)))
    assert [row for share in shares for row in rows[share]] == rows
    assert all(rows[share] for share in shares)


def test_jobs_run_together_and_leave_no_thread(monkeypatch):
    monkeypatch.setattr("crispgraph.core.threads.allowed_cores", lambda: 2)
    before, meeting = threading.active_count(), threading.Barrier(2)
    with team_for(is_long=True) as team:
        assert sorted(team.run([partial(meeting.wait, 30)] * 2)) == [0, 1]
    assert threading.active_count() == before


def test_threads_change_no_geodesic(monkeypatch):
    mesh, found = sphere(400), []
    for cores in (1, 3):
        monkeypatch.setattr("crispgraph.core.threads.allowed_cores", lambda cores=cores: cores)
        found.append((mesh.geodesic_distance(range(130)), vars(mesh.polar_coordinates(1.5))))
    np.testing.assert_equal(*found)
