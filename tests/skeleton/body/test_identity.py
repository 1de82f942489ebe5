from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from crispgraph.skeleton.body.identity import keep_identities, keep_identities_in, seat
from crispgraph.skeleton.body.order import fresh_order, keep_order


def flat(people):
    return people.reshape(len(people), -1, 2).astype(np.float32)


def followed(clip, people):
    memory, frames = fresh_order(1, people, *clip.shape[1:]), []
    assert not any(values.any() for values in memory.values())
    for frame in clip:
        frame, memory = keep_order(np, memory, frame[None], people)
        assert all(v.dtype == np.float32 and np.isfinite(v).all() for v in memory.values())
        frames.append(frame[0])
    return np.stack(frames)


@given(st.integers(0, 1000), st.integers(2, 4))
def test_reordering_and_losses_are_undone_causally(seed, count):
    rng = np.random.default_rng(seed)
    people = rng.random((1, count, 5, 2)) + rng.normal(0, 0.02, (30, count, 5, 2)).cumsum(axis=0)
    people += 4 * np.arange(count)[:, None, None]
    people[1:][rng.random((29, count)) < 0.3] = np.nan
    people[1:][rng.random((29, count, 5)) < 0.2] = np.nan
    shuffled = np.array([people[0], *(rng.permutation(frame) for frame in people[1:])])
    assert_array_equal(keep_identities(flat(shuffled), count), flat(people))
    assert_array_equal(keep_identities(flat(shuffled[:9]), count), flat(people[:9]))


def test_people_who_cross_keep_going():
    pose = np.random.default_rng(0).random((5, 2))
    paths = np.linspace([-2, 2], [2, -2], 20)
    people = pose + paths[:, :, None, None] * [1, 0]
    left_first = np.take_along_axis(people, paths.argsort(axis=1)[:, :, None, None], axis=1)
    assert_array_equal(keep_identities(flat(left_first), 2), flat(people))


def test_a_newcomer_takes_the_free_slot():
    near = np.random.default_rng(0).random((5, 2))
    far, nobody = near + 5, near * np.nan
    for seen, expected in [
        ((far, near), (near, far)),
        ((nobody, far),) * 2,
        ((nobody, near), (near, nobody)),
    ]:
        assert_array_equal(
            keep_identities(flat(np.array([(near, nobody), seen])), 2)[1],
            np.vstack(expected, dtype=np.float32),
        )


def test_the_quick_test_for_whole_clips_agrees_with_following_each_frame():
    random, changed = np.random.default_rng(0), 0
    for trial in range(200):
        clip = random.normal(size=(8, 2, 1, 3)).cumsum(axis=0) + random.normal(0, 0.3, (8, 2, 4, 3))
        clip[:, 1] += random.uniform(0, 12)
        if trial % 3 == 0:
            clip[5:] = clip[5:, ::-1].copy()
        if trial % 5 == 0:
            clip[:, trial % 2] = clip[3] = np.nan
        clip = clip.reshape(8, 8, 3).astype(np.float32)
        expected = followed(clip, 2)
        np.testing.assert_array_equal(keep_identities(clip, 2), expected)
        changed += not np.array_equal(clip, expected, equal_nan=True)
    assert 30 < changed < 100


def test_clips_side_by_side_are_followed_as_each_alone():
    random = np.random.default_rng(0)
    clips = [random.normal(size=(n, 12, 2)).astype(np.float32) for n in (5, 9, 1, 9, 3)]
    for clip in clips:
        clip[random.random(clip.shape[:2]) < 0.4] = np.nan
    for clip, found in zip(clips, keep_identities_in(clips, 3), strict=True):
        assert_array_equal(found, followed(clip, 3))


def test_every_one_of_many_clips_is_put_in_order():
    people = np.random.default_rng(0).random((1, 2, 3, 2)).repeat(3, axis=0) + np.array(
        [[[0]], [[5]]]
    )
    swapped = np.concatenate([people[:2], people[2:, ::-1]])
    clips = [flat(swapped), flat(people)] * 70
    assert_array_equal(keep_identities_in(clips, 2), [flat(people)] * 140)


def test_people_who_stay_over_three_steps_apart_need_no_following():
    walk = np.arange(5)[:, None, None, None] * [0, 0.1] + np.ones((2, 3, 1))
    for apart, is_spared in [(0.32, True), (0.28, False)]:
        clip = flat(walk + np.array([[[0, 0]], [[apart, 0]]]))
        assert (keep_identities(clip, 2) is clip) == is_spared


def test_latecomers_take_free_seats_and_of_too_many_those_seen_most_stay():
    people = np.random.default_rng(0).random((1, 3, 4, 2)).repeat(4, axis=0)
    people = (people + 9 * np.arange(3)[:, None, None]).astype(np.float32)
    people[2:, 0] = people[:1, 2] = np.nan
    people[:, 1, 0] = np.nan
    crowded = people.copy()
    crowded[1, 2, 0] = np.nan
    found, is_short = seat(crowded, 2)
    assert is_short
    assert_array_equal(found, flat(crowded[:, 1:]))
    people[1, 2] = np.nan
    found, is_short = seat(people, 2)
    assert not is_short
    assert_array_equal(found, flat(np.concatenate([people[:2, :2], people[2:, 1:]])))


def test_clips_streams_and_segments_do_not_mind_swapped_hands(pair, gestures):
    clip = np.concatenate(gestures[0][:3])
    clip = np.hstack([clip, clip[::-1] + np.float32([0.8, 0, 0])])
    swapped = clip.copy()
    swapped[3::2] = np.roll(clip[3::2], 21, axis=1)

    ethogram = replace(pair, spotter=replace(pair.spotter, is_always_on=True))

    def answers(frames):
        stream = pair.stream(threshold=0)
        events = [event for frame in frames for event in stream.push(frame)] + stream.flush()
        bouts = ethogram.segment(frames).events
        return events, bouts, pair.transform([frames]).tolist()

    assert answers(swapped) == answers(clip)
    assert all(answers(clip))
