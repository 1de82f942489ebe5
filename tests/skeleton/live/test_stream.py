import pickle

import numpy as np
import pytest

import crispgraph as cg
from crispgraph.skeleton.data.dataset import Recording, Span
from crispgraph.skeleton.data.synthetic import GESTURES, Performer, synthetic_session
from crispgraph.skeleton.live.stream import Event
from crispgraph.skeleton.scoring.detection import detect, event_scores, replay

PERFORMED = [*GESTURES, "victory", "grab", "grab"]
FRAMES, SPANS = synthetic_session(PERFORMED, seed=5)


def events_of(stream, frames, times=None):
    return [event for event, _ in replay(stream, frames, times)]


def labels_of(stream, frames, times=None):
    return [event.label for event in events_of(stream, frames, times)]


@pytest.fixture(scope="module")
def timed(gestures):
    times = [np.arange(len(clip)) / 30 for clip in gestures[0]]
    return cg.SkeletonClassifier().fit(*gestures, times=times)


def test_each_gesture_gives_one_prompt_event(trained):
    recording = Recording(FRAMES, None, [Span(*span) for span in SPANS], "")
    found = event_scores([recording], [detect(trained.stream, recording)])
    assert found["f1"] == 1
    assert found["median_delay"] < 0.3


@pytest.mark.parametrize("seconds", [0.5, 2.4])
def test_faster_and_slower_than_any_training_clip(trained, seconds):
    hand = Performer(np.random.default_rng(1))
    parts = [hand.perform(*step) for g in GESTURES for step in [(None, 1), (g, seconds), (None, 1)]]
    assert labels_of(trained.stream(), np.concatenate(parts)) == list(GESTURES)


def test_a_prefix_gives_a_prefix(trained):
    whole = events_of(trained.stream(), FRAMES)
    for stop in (100, 333, 500):
        part = events_of(trained.stream(), FRAMES[:stop])
        assert part
        assert part == whole[: len(part)]


@pytest.mark.parametrize("jitter", [0, 0.002, 0.006, 0.02])
def test_a_still_jittering_hand_gives_nothing(trained, jitter):
    generator = np.random.default_rng(0)
    for _, start, end in SPANS[:8]:
        frames = FRAMES[(start + end) // 2] + generator.normal(0, jitter, (120, 21, 3))
        assert events_of(trained.stream(), frames) == []


def test_unfamiliar_motion_is_rejected_unless_rejection_is_off(trained):
    rise = np.sin(np.linspace(0, 4 * np.pi, 150))[:, None, None] * [0, 0, 0.15]
    assert events_of(trained.stream(), FRAMES[0] + rise) == []
    assert events_of(trained.stream(threshold=0), FRAMES[0] + rise) != []


def test_a_background_class_gives_no_events(trained):
    expected = [label for label in PERFORMED if label != "grab"]
    assert labels_of(trained.stream(background=["grab"]), FRAMES) == expected


def test_a_held_pose_gives_one_event_while_it_is_held():
    generator = np.random.default_rng(0)

    def held(gesture, frames):
        clip = Performer(generator).perform(gesture, seconds=1)
        return clip[15] + generator.normal(0, 0.001, (frames, 21, 3))

    labels = ["point", "victory", "none"] * 6
    model = cg.SkeletonClassifier().fit([held(g.replace("none", ""), 20) for g in labels], labels)
    frames = np.concatenate([held(None, 100), held("victory", 300)])
    assert labels_of(model.stream(), frames) == ["victory"]


def test_brief_losses_are_bridged_and_long_ones_settle_the_gesture(trained):
    _, start, end = SPANS[2]
    frames = FRAMES[: end + 30].copy()
    frames[start + 8 : start + 11] = frames[end + 1 :] = np.nan
    assert labels_of(trained.stream(), frames) == PERFORMED[:3]


def test_no_gesture_is_made_of_the_jump_across_a_gap_in_time(timed):
    frames = np.concatenate([FRAMES[:15], FRAMES[:15] + np.array([0.25, 0, 0])])
    times = np.arange(30) / 30 + 10 * (np.arange(30) >= 15)
    assert events_of(timed.stream(), frames, times) == []


@pytest.mark.parametrize("rate", [12, 120])
def test_times_bridge_another_frame_rate(timed, rate):
    times = np.arange(0, len(FRAMES) / 30, 1 / rate)
    events = events_of(timed.stream(), FRAMES[(times * 30).astype(int)], 1.7e9 + times)
    assert [event.label for event in events] == PERFORMED
    assert events[-1].end - 1.7e9 == pytest.approx(SPANS[-1][2] / 30, abs=0.4)


def test_times_that_are_not_seconds_still_work(timed):
    assert labels_of(timed.stream(), FRAMES, 33e6 * np.arange(len(FRAMES))) == PERFORMED


def test_tracks_do_not_disturb_each_other(trained):
    stream, tracks = trained.stream(), {"a": FRAMES[:300], "b": FRAMES[300:600]}
    events = [e for row in range(300) for t in tracks for e in stream.push(tracks[t][row], track=t)]
    for name, frames in tracks.items():
        alone = [(e.label, e.start, e.end) for e in events_of(trained.stream(), frames)]
        assert [(e.label, e.start, e.end) for e in events if e.track == name] == alone


def test_its_state_does_not_grow(trained):
    stream, sizes = trained.stream(), []
    for _ in range(3):
        events_of(stream, FRAMES)
        sizes.append(len(pickle.dumps(stream)))
    assert max(sizes) - min(sizes) < 500


@pytest.mark.parametrize(
    ("frame", "time"),
    [(np.ones((20, 3)), 9), (np.full((21, 3), np.inf), 9), ("x", 9), (None, 0), (None, None)],
)
def test_a_bad_frame_raises_and_changes_nothing(trained, frame, time):
    stream = trained.stream()
    stream.push(FRAMES[0], 1.0)
    before = pickle.dumps(stream)
    with pytest.raises(cg.InputError):
        stream.push(frame, time)
    assert pickle.dumps(stream) == before


def test_event_scores_count_a_gesture_once():
    spans = [Span("a", 0, 10), Span("b", 20, 30), Span("a", 40, 50)]
    recording = Recording(np.zeros((61, 1, 2)), np.arange(61.0), spans, "")
    claims = [("a", 0, 9), ("a", 1, 10), ("a", 20, 30), ("a", 47, 50)]
    found = event_scores([recording], [[(Event(*claim, 1), claim[2] + 3) for claim in claims]])
    assert (found["precision"], found["recall"]) == (1 / 4, 1 / 3)
    assert (found["median_delay"], found["false_alarms_per_minute"]) == (2, 3)


def test_a_crowd_of_tracks_takes_turns_and_finds_the_same(trained, monkeypatch):
    monkeypatch.setattr("crispgraph.skeleton.live.stream.TRACKS_A_TURN", 1)
    stream = trained.stream()
    stream._scanner.hop = 3
    found = [[], [], []]
    for row, frame in enumerate(FRAMES):
        for track, own in enumerate(found):
            own += [(e.label, e.start, e.end, row - track) for e in stream.push(frame, track=track)]
    assert found[0] == found[1] == found[2]
    assert len(found[0]) > 8
