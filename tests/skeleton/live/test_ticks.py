"""From frames to ticks, and from past ticks to what the networks see."""

import numpy as np
import pytest
from scipy.special import expit, softmax

from crispgraph.skeleton.live import history, ticks
from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.live.spotting import sight
from crispgraph.skeleton.model.clip_model import ClipModel
from crispgraph.skeleton.model.spotter import spot
from tests.skeleton.live.states import assert_holds, row, state_of

POSE = np.random.default_rng(0).random((21, 3), np.float32)


def gathered(detector, frames, advance=1, pace=1 / 30):
    state = state_of(detector, pace=pace)
    for frame in frames:
        frame, seen = ticks.seen_joints(np, row(frame))
        given = frame, seen, seen.any(axis=1), row(advance)
        state |= ticks.gather(np, detector, state, *given)
    return state


@pytest.mark.parametrize(("advance", "shake"), [(0.5, 25), (1, 25), (2, 25 / 4)])
def test_a_tick_is_the_mean_of_the_frames_that_show_somebody(detector, advance, shake):
    moved = POSE.copy()
    moved[7] += [3, 0, 4]
    state = gathered(detector, [POSE, moved, POSE * np.nan], advance) | {"waited": row(1)}
    *found, emptied = ticks.close(np, detector, state)
    found = dict(zip(("pose", "span", "shake"), found, strict=True))
    assert_holds(found, pose=(POSE + moved) / 2, span=advance, shake=shake / 2)
    assert not any((state | emptied)[name].any() for name in ("total", "taken", "filled", "waited"))


def test_a_tick_closes_at_the_frame_nearest_to_its_end(detector):
    found = ticks.is_full(detector, {"filled": np.float32([[2.09], [2.11]])}, row(2))
    assert found.tolist() == [[False], [True]]


def test_a_hidden_joint_moves_along_for_half_a_second_and_then_sits_on_its_neighbour(detector):
    frames = POSE + np.arange(7)[:, None, None]
    hidden = frames.copy()
    hidden[1:, 8] = np.nan
    assert_holds(gathered(detector, hidden[:6], pace=0.1), pose=frames[5])
    pose = gathered(detector, hidden, pace=0.1)["pose"][0]
    assert pose[8] == pytest.approx(frames[6, 7], abs=0.05)


def test_the_past_is_a_ring_and_a_long_run_keeps_the_seconds_that_leave_it(detector):
    kept, state = detector.kept, state_of(detector, waited=0.3, pace=0.1)
    for number in range(1, kept + 6):
        state |= history.record(np, state, row(POSE + number), row(2), row(number))
        state["start"] = row(number)
    newest_first = np.arange(kept + 5, 5, -1)
    assert_holds(state, past=POSE + newest_first[:, None, None], shakes=newest_first)
    assert_holds(state, count=kept, span=2, spilled=[1, 0.5])
    assert history.seconds_since_start(np, state) == pytest.approx(0.3 * (kept + 5) - 0.1)
    # The last event's end cuts the run short, unless it has left the ring.
    for last, seconds in [(4, 0.3 * 4), (kept, 0.3 * (kept + 5))]:
        found = history.seconds_since_start(np, state | {"last_stop": row(last)})
        assert found == pytest.approx(seconds - 0.1)
    for within in ("start", "last_stop"):
        later = history.record(np, state | {within: row(kept - 1)}, row(POSE), row(1), row(0))
        assert_holds(later, spilled=[0, 0])


@pytest.mark.parametrize(
    ("start", "last_stop", "seconds"),
    [(2.5, 0, 0.45), (2.5, 3, 0.45), (2.5, 0.75, 0.025), (0, 0, 0)],
)
def test_a_start_lies_between_ticks_of_any_length(detector, start, last_stop, seconds):
    state = state_of(detector, start=start, last_stop=last_stop, interval=0.05)
    state["seconds"][0, :4] = 0.1, 0.2, 0.4, 0.8
    assert history.seconds_since_start(np, state) == pytest.approx(seconds, abs=1e-6)


def remembering(detector, poses, **others):
    state = state_of(detector, count=len(poses), **{"span": 1} | others)
    state["past"][0, : len(poses)] = poses[::-1].reshape(len(poses), -1)
    return state


def test_a_window_of_the_past_looks_as_that_clip_does(micro, gestures):
    detector, poses = Detector(micro, micro.spotter), np.concatenate(gestures[0][:2])[:40]
    found = history.look(np, detector, remembering(detector, poses), row([40, 32]), row([0, 6]))
    for own, expected in zip(found, micro.looks([poses, poses[8:34]]), strict=True):
        np.testing.assert_allclose(own[0], expected, atol=2e-3)
    # Shorter than the chunks, so that the oldest would reach for a tick that is yet to be filled.
    found = history.look(np, detector, remembering(detector, poses[:5]), row(5), row(0))
    np.testing.assert_allclose(found.edges[0], micro.looks([poses[:5]]).edges, atol=2e-3)


def test_the_cues_are_told_how_many_seconds_a_window_lasted(detector, monkeypatch):
    told, plain = [], ClipModel.probabilities
    monkeypatch.setattr(
        ClipModel, "probabilities", lambda *given: told.append(given[-1]) or plain(*given)
    )
    history.look(
        np, detector, remembering(detector, POSE[None].repeat(9, 0), span=2), row(8), row(1)
    )
    assert told == [pytest.approx(7 * 2 * 3 / 30)]


@pytest.mark.parametrize(("share", "counts"), [(0.95, True), (1.05, False)])
def test_movement_that_the_shaking_explains_is_none(detector, share, counts):
    poses = POSE + np.float32([0.2, 0, 0]) * (-1) ** np.arange(13)[:, None, None]
    # Noise whose means over 3 frames have this variance takes squared steps of 6 times as much.
    shakes = [share * 6 * poses[:, 0, 0].var()] * detector.kept
    state = remembering(detector, poses, shakes=shakes)
    assert (history.look(np, detector, state, row(13), row(0)).movement > 0) == counts


def test_a_tick_twice_as_long_forgets_as_much_as_two_and_halves_the_ages(detector, gestures):
    spotter, (before, pose) = detector.spotter, gestures[0][0][[6, 12]]
    memory = np.linspace(-1, 1, len(spotter.weights["head"]))
    state = remembering(detector, np.stack([before, pose]), span=2, memory0=memory)
    found, after = sight(np, detector, spotter, state)

    def twice(_, gates, offers):
        kept = expit(gates.astype(float))
        return kept * (kept * memory + (1 - kept) * offers) + (1 - kept) * offers

    step = (pose - before) / 2 * spotter.step_gain
    features = detector.model.forward.pose_features(pose[None], step[None])
    expected = spot(np, spotter.weights, features, twice)
    assert list(after) == ["memory0"]
    assert_holds(
        found._asdict(),
        classes=softmax(expected.logits)[:, :8],
        ended=expit(expected.ended),
        start=np.exp(expected.log_since) / 2,
        stop=expected.ago.clip(0, 5) / 2,
    )
