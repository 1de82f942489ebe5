import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from crispgraph.skeleton.live.track_states import TrackStates

SOME = st.lists(st.sampled_from("abcd"), min_size=1, unique=True).map(tuple)


@given(st.lists(st.tuples(st.booleans(), SOME), min_size=8))
def test_it_is_a_dict_in_the_order_of_last_use(calls):
    states, expected = TrackStates({"sum": np.zeros(1)}), {}
    for removes, tracks in calls:
        before = [expected.pop(track, 0) for track in tracks]
        assert states.of(tracks)["sum"].tolist() == before
        if removes:
            states.remove(tracks)
        else:
            after = np.add(before, [ord(track) for track in tracks])
            states.put(tracks, {"sum": after})
            expected.update(zip(tracks, after, strict=True))
        assert (list(states), len(states)) == (list(expected), len(expected))
        assert ("a" in states) == ("a" in expected)
