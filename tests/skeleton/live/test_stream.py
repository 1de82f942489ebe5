import pickle
from dataclasses import replace

import numpy as np
import pytest

import crispgraph as cg
from crispgraph.skeleton.data.dataset import Recording, Span
from crispgraph.skeleton.data.synthetic import GESTURES, Performer, synthetic_session

PERFORMED = [*GESTURES, "victory", "grab", "grab"]
FRAMES, SPANS = synthetic_session(PERFORMED, seed=5)
SECONDS = np.arange(len(FRAMES)) / 30


def events_of(stream, frames, times=None):
    times = [None] * len(frames) if times is None else times
    return [event for pair in zip(frames, times, strict=True) for event in stream.push(*pair)]


def labels_of(stream, frames, times=None):
    return [event.label for event in events_of(stream, frames, times)]


def spans_of(events):
    return [(event.label, event.start, event.end) for event in events]


@pytest.fixture(params=["spotter", "windows"])
def either(request, timed):
    return timed if request.param == "spotter" else replace(timed, spotter=None)


def test_each_gesture_gives_one_prompt_event(either):
    found = either.replay([Recording(FRAMES, None, [Span(*span) for span in SPANS], "")]).scores()
    assert found["f1"] == 1
    assert found["median_delay"] < 0.3


def test_a_replay_is_what_the_stream_gives(trained):
    short, long = (Recording(FRAMES[:stop], None, [], "") for stop in (SPANS[2][2], 500))
    for recording, replayed in zip(
        (long, short), trained.replay([long, short]).events(), strict=True
    ):
        stream = trained.stream()
        pushed = events_of(stream, recording.frames) + stream.flush()
        in_frames = [(e.label, round(30 * e.start), round(30 * e.end)) for e, _ in replayed]
        assert in_frames == spans_of(pushed) != []


@pytest.mark.parametrize("seconds", [0.5, 2.4])
def test_faster_and_slower_than_any_training_clip(trained, seconds):
    hand = Performer(np.random.default_rng(1))
    parts = [hand.perform(*step) for g in GESTURES for step in [(None, 1), (g, seconds), (None, 1)]]
    assert labels_of(trained.stream(), np.concatenate(parts)) == list(GESTURES)


def test_gestures_with_no_pause_and_repeats_are_told_apart(trained):
    hand, performed = Performer(np.random.default_rng(1)), ["grab", "grab", "circle", "circle"]
    performed += ["point", "victory", "victory", "wave", "pinch"]
    frames = np.concatenate([hand.perform(gesture, 1.1) for gesture in [*performed, None]])
    assert labels_of(trained.stream(), frames) == performed


def test_a_prefix_gives_a_prefix(trained):
    whole = events_of(trained.stream(), FRAMES)
    for stop in (100, 333, 500):
        part = events_of(trained.stream(), FRAMES[:stop])
        assert part
        assert part == whole[: len(part)]


@pytest.mark.parametrize("jitter", [0, 0.002, 0.006, 0.02])
def test_a_still_jittering_hand_gives_nothing(either, jitter):
    poses = FRAMES[[(start + end) // 2 for _, start, end in SPANS[:8]]]
    frames, stream = (
        np.random.default_rng(0).normal(poses, jitter, (120, 8, 21, 3)),
        either.stream(),
    )
    assert [event for row in frames for event in stream.push_all(row)] + stream.flush() == []


def test_unfamiliar_motion_is_rejected_unless_rejection_is_off(either):
    frames = FRAMES[0] + np.sin(np.linspace(0, 4 * np.pi, 150))[:, None, None] * [0, 0, 0.15]
    for threshold, is_found in [(None, False), (0, True)]:
        stream = either.stream(threshold)
        assert bool(events_of(stream, frames) + stream.flush()) == is_found


def test_a_background_class_gives_no_events(trained):
    expected = [label for label in PERFORMED if label != "grab"]
    assert labels_of(trained.stream(background=["grab"]), FRAMES) == expected


def test_current_names_a_gesture_before_it_is_over(trained):
    stream, seen = trained.stream(), []
    for frame in FRAMES:
        stream.push(frame)
        seen.append(stream.current())
    for label, start, end in SPANS:
        assert (seen[end].label, seen[start - 3].label) == (label, None)
        assert seen[end].since == pytest.approx(start, abs=8)
    assert stream.current("nobody").label is None


def test_brief_losses_are_bridged_and_long_ones_settle_the_gesture(trained):
    _, start, end = SPANS[2]
    frames = FRAMES[: end + 30].copy()
    frames[start + 8 : start + 11] = frames[end + 1 :] = np.nan
    frames[start + 15 : start + 24, 5:9] = 0
    events = events_of(trained.stream(), frames)
    assert [event.label for event in events] == PERFORMED[:3]
    assert end - 4 <= events[-1].end <= end


def test_after_a_gap_in_time_a_track_starts_afresh(timed):
    cut = SPANS[1][2]
    events = events_of(timed.stream(), FRAMES, SECONDS + 3600 * (np.arange(len(FRAMES)) > cut))
    assert [event.label for event in events] == PERFORMED
    assert events[1].end == pytest.approx(cut / 30, abs=0.15)
    assert events[2].start == pytest.approx(3600 + SPANS[2][1] / 30, abs=0.25)


def test_no_gesture_is_made_of_the_jump_across_a_gap_in_time(timed):
    frames = np.concatenate([FRAMES[:15], FRAMES[:15] + np.array([0.25, 0, 0])])
    times = np.arange(30) / 30 + 10 * (np.arange(30) >= 15)
    assert events_of(timed.stream(), frames, times) == []


@pytest.mark.parametrize("rate", [12, 120])
def test_times_bridge_another_frame_rate(either, rate):
    times = np.arange(0, len(FRAMES) / 30, 1 / rate)
    events = events_of(either.stream(), FRAMES[(times * 30).astype(int)], 1.7e9 + times)
    assert [event.label for event in events] == PERFORMED
    assert events[-1].end - 1.7e9 == pytest.approx(SPANS[-1][2] / 30, abs=0.3)


@pytest.mark.parametrize(("burst", "within"), [(12, 1e-4), (12, 0), (24, 1e-3)])
def test_frames_stamped_on_arrival_in_bursts(timed, burst, within):
    rounds, places = np.divmod(np.arange(len(FRAMES)), burst)
    assert labels_of(timed.stream(), FRAMES, rounds * burst / 30 + places * within) == PERFORMED


@pytest.mark.parametrize("unit", [30, 1e3, 1e6, 1e9])
def test_times_that_are_not_seconds_still_work(timed, unit):
    events = events_of(timed.stream(), FRAMES, [round((1.8e9 + one) * unit) for one in SECONDS])
    assert [event.label for event in events] == PERFORMED
    assert events[-1].end / unit - 1.8e9 == pytest.approx(SPANS[-1][2] / 30, abs=0.2)


def test_tracks_are_independent_however_they_are_pushed(trained):
    tracks = {name: FRAMES[start : start + 300] for name, start in [("a", 0), ("b", 301), (2, 410)]}
    stream, events, random = trained.stream(), [], np.random.default_rng(0)
    for row in range(300):
        together = [name for name in tracks if random.random() < 0.8]
        events += stream.push_all({name: tracks[name][row] for name in together})
        for name in tracks.keys() - together:
            events += stream.push(tracks[name][row], track=name)
    for name, frames in tracks.items():
        alone = spans_of(events_of(trained.stream(), frames))
        assert spans_of(event for event in events if event.track == name) == alone != []


def test_an_array_is_a_crowd_of_numbered_tracks(trained):
    stream, frames = trained.stream(), FRAMES[: SPANS[0][2] + 20]
    [alone] = spans_of(events_of(trained.stream(), frames))
    events = [event for frame in frames for event in stream.push_all(np.stack([frame] * 45))]
    assert spans_of(events) == [alone] * 45
    assert [event.track for event in events] == list(range(45))


def test_beyond_the_most_tracks_the_longest_idle_is_flushed(trained, monkeypatch):
    monkeypatch.setattr("crispgraph.skeleton.live.stream.MOST_TRACKS", 2)
    stream = trained.stream()
    assert events_of(stream, FRAMES[: SPANS[0][2]]) == stream.push(FRAMES[0], track=1) == []
    assert [(e.label, e.track) for e in stream.push(FRAMES[0], track=2)] == [(PERFORMED[0], None)]


def test_its_state_does_not_grow(trained):
    stream, sizes = trained.stream(), []
    for _ in range(3):
        events_of(stream, FRAMES)
        sizes.append(len(pickle.dumps(stream)))
    assert max(sizes) - min(sizes) < 500


@pytest.mark.parametrize(
    ("frame", "time"),
    [
        (np.ones((20, 3)), 9),
        (np.ones((2, 21, 3)), 9),
        (np.full((21, 3), np.inf), 9),
        ("x", 9),
        *((None, time) for time in (0, None, np.nan, np.inf, 10**400, "9")),
    ],
)
def test_a_bad_frame_raises_and_changes_nothing(trained, frame, time):
    stream = trained.stream()
    stream.push(FRAMES[0], 1.0)
    before = pickle.dumps(stream)
    with pytest.raises(cg.InputError):
        stream.push(frame, time)
    assert pickle.dumps(stream) == before
