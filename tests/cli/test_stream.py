import json
import subprocess
import sys

import numpy as np

from crispgraph.skeleton.data.synthetic import synthetic_session

PERFORMED = ["wave", "swipe_left", "pinch"]
FRAMES, SPANS = synthetic_session(PERFORMED, seed=5)


def as_lines(entries):
    return [json.dumps(entry).encode() + b"\n" for entry in entries]


def test_a_recording_and_every_form_of_line_give_the_same_events(crispgraph, model_path, tmp_path):
    np.save(tmp_path / "session.npy", FRAMES)
    expected = crispgraph("stream", model_path, tmp_path / "session.npy").out
    assert [line.split("\t")[0] for line in expected.splitlines()] == PERFORMED
    frames = FRAMES.tolist()
    for entries in (
        frames,
        FRAMES.reshape(len(FRAMES), -1).tolist(),
        [{"Landmarks": [dict(zip("xyz", p, strict=True)) for p in frame]} for frame in frames],
    ):
        assert crispgraph("stream", model_path, stdin=b"".join(as_lines(entries))).out == expected


def test_malformed_lines_are_reported_and_skipped(crispgraph, model_path):
    entries = [{"frame": f, "time": n / 30, "track": 7} for n, f in enumerate(FRAMES.tolist())]
    good = as_lines(entries)
    bad = [b"{oops\n", b"\xff\n", b"[1, 2]\n", b"[" * 3_000_000 + b"\n", b"7\n", b"{}\n", good[0]]
    clean = crispgraph("stream", model_path, "-", "--json", stdin=b"".join(good))
    dirty = crispgraph(
        "stream", model_path, "-", "--json", stdin=b"".join(good[:9] + bad + good[9:])
    )
    assert dirty.out == clean.out
    assert [line.split(", ")[1] for line in dirty.err.splitlines()] == [
        f"line {number}" for number in range(10, 17)
    ]
    assert {json.loads(line)["track"] for line in clean.out.splitlines()} == {7}


def test_a_gesture_cut_off_by_the_end_waits_for_flush(crispgraph, model_path):
    lines = b"".join(as_lines(FRAMES[: SPANS[0][2]].tolist()))
    held = crispgraph("stream", model_path, stdin=lines)
    assert (held.out, "--flush" in held.err) == ("", True)
    assert crispgraph("stream", model_path, "--flush", stdin=lines).out.startswith("wave")


def test_events_come_at_once_and_a_closed_pipe_ends_it_quietly(model_path):
    lines, first = as_lines(FRAMES.tolist()), SPANS[1][1]
    command = [sys.executable, "-m", "crispgraph", "stream", model_path]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as process:
        process.stdin.write(b"".join(lines[:first]))
        process.stdin.flush()
        assert process.stdout.readline().startswith(b"wave")
        process.stdout.close()
        _, errors = process.communicate(b"".join(lines[first:]))
    assert (process.returncode, errors) == (0, b"")


def test_nothing_but_skipped_lines_is_an_error(crispgraph, model_path):
    lines = as_lines([{"frame": None}, {"frame": FRAMES[0, :20].tolist()}])
    assert "no frame" in crispgraph("stream", model_path, stdin=b"".join(lines), status=2).err
    assert crispgraph("stream", model_path, stdin=lines[0]).err == ""


def test_current_prints_each_change_between_the_events(crispgraph, model_path):
    lines = b"".join(as_lines(FRAMES.tolist()))
    printed = crispgraph("stream", model_path, "--current", stdin=lines).out.splitlines()
    plain = crispgraph("stream", model_path, stdin=lines).out.splitlines()
    assert [line for line in printed if not line.startswith("now")] == plain
    for line in plain:
        before, after = (printed[printed.index(line) + step].split("\t") for step in (-1, 1))
        assert (before[:2], after[:2]) == (["now", line.split("\t")[0]], ["now", "-"])
