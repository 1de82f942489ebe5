"""The example page in Chromium."""

import functools
import json
import shutil
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import onnx
import pytest

from crispgraph.skeleton.body.layouts import BUILT_IN, HAND
from crispgraph.skeleton.data.synthetic import synthetic_session
from examples.web.prepare import prepare
from tests.examples.javascript import PAGE, assert_same, events_of, landmarks, plain

pytestmark = pytest.mark.browser

FAKE_TRACKER = """
export const FilesetResolver = { forVisionTasks: async () => ({}) };
export const HandLandmarker = {
  async createFromOptions() {
    await fetch(window.elsewhere, { method: "POST", mode: "no-cors" }).catch(() => {});
    window.times = [];
    performance.now = () => (window.times.length * 1000) / 30; // steady, however busy the machine
    return {
      detectForVideo: (video, time) => window.results[window.times.push(time) - 1] ?? window.none,
      close: () => (window.isClosed = delete performance.now),
    };
  },
};
"""


@contextmanager
def serving(folder):
    """Gives the address, and the lines of the requests so far."""
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.requestline)

    handler = functools.partial(Handler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


@pytest.fixture(scope="module")
def opened():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "Install Chromium, so that `chromium` is on the PATH."
    flags = ["--use-fake-device-for-media-stream=fps=30", "--use-fake-ui-for-media-stream"]
    with serving(PAGE) as (address, _), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=flags)
        page = browser.new_page(viewport={"width": 390, "height": 844})
        page.goto(address)
        yield page


@pytest.fixture
def page(opened, live_path):
    assert choose(opened, "#model", live_path) == ""
    opened.select_option("#speed", "Infinity")
    return opened


def choose(page, field, path):
    """Returns the page's complaint."""
    page.set_input_files(field, [])
    page.set_input_files(field, path)
    return complaint(page)


def complaint(page):
    page.wait_for_selector("body[data-state=idle]")
    return page.text_content("#problem")


def listed(page):
    rows = page.locator("#events li").all()
    return [json.loads(row.get_attribute("data-event")) for row in reversed(rows)]


def written(path, lines):
    path.write_text("".join(json.dumps(line, default=plain) + "\n" for line in lines))
    return path


def test_the_pages_events_are_pythons(page, trained, rough_lines, tmp_path):
    def named(frame):
        return None if frame is None else dict(sorted(zip(HAND.joints, frame, strict=True)))

    lines = [{"frame": named(f), "time": time, "track": track} for f, time, track in rough_lines]
    assert choose(page, "#recording", written(tmp_path / "two.jsonl", lines)) == ""

    expected = events_of(trained.stream(background=["wave"]), rough_lines)
    assert_same(listed(page), expected)
    assert [e["label"] for e in expected if e["track"] == "ann"] == ["grab", "grab", "circle"]
    assert "wave" in [event["label"] for event in events_of(trained.stream(), rough_lines)]

    before = page.locator("canvas").screenshot()
    page.click("#turn")
    assert page.locator("canvas").screenshot() != before


def test_a_prepared_recording_replays_and_class_names_stay_text(
    page, hand_model, live_path, tmp_path
):
    odd, exported = '<img src=x> "握る" ' + "w" * 80, onnx.load(live_path)
    [labels] = [entry for entry in exported.metadata_props if entry.key == "labels"]
    labels.value = labels.value.replace('"grab"', json.dumps(odd))
    onnx.save(exported, tmp_path / "odd.onnx")
    frames = synthetic_session(["grab"], seed=3)[0]
    np.save(tmp_path / "session.npy", frames)
    hand_model.save(tmp_path / "model.safetensors")
    prepare(tmp_path / "model.safetensors", tmp_path / "session.npy", tmp_path / "session.jsonl")

    assert choose(page, "#model", tmp_path / "odd.onnx") == ""
    assert choose(page, "#recording", tmp_path / "session.jsonl") == ""
    [expected] = events_of(hand_model.stream(), [(frame,) for frame in frames])
    assert_same(listed(page), [expected | {"label": odd}])
    assert page.text_content("#events b") == odd
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_wrong_files_are_named(page, trained, model_path, live_path, tmp_path):
    body = dict.fromkeys(BUILT_IN["kinect-v1"].joints, (1, 2, 3))
    hand = np.ones((21, 3))
    falling = [{"frame": hand, "time": time} for time in (2, 1)]
    recordings = {
        live_path: "is not a recording",
        written(tmp_path / "empty.json", []): "it is empty",
        written(tmp_path / "settings.json", [{"a": 1}]): "no list of frames",
        written(tmp_path / "body.json", [np.ones((5, 20, 3))]): "has 20 joints, but",
        written(tmp_path / "named.jsonl", [{"frame": body}]): "the model's are wrist",
        written(tmp_path / "ms.jsonl", [{"frame": hand, "time_ms": 1}]): 'not "time_ms"',
        written(tmp_path / "falling.jsonl", falling): "frame 1: The time 1",
    }
    trained.export(tmp_path / "clip.onnx")
    (tmp_path / "cut.onnx").write_bytes(live_path.read_bytes()[:5000])
    models = {
        tmp_path / "clip.onnx": "without --live",
        model_path: "is a .safetensors",
        tmp_path / "cut.onnx": "cut short",
        tmp_path / "body.json": "not an ONNX file",
    }
    for field, files in (("#recording", recordings), ("#model", models)):
        for path, words in files.items():
            said = choose(page, field, path)
            assert said.startswith(path.name) and words in said
    assert page.is_disabled("#camera")


def test_bodies_stand_upright(opened):
    layout = BUILT_IN["kinect-v1"]
    pose = np.random.default_rng(0).normal(0, 0.05, (20, 3))
    for up in ([0, 1, 0], [0, -1, 0], [0, 0, 1]):
        body = pose + np.outer(np.equal(layout.joints, "head"), up)
        found = opened.evaluate(
            "async ([about, pose]) => (await import('./view.js')).upright(about, [pose])[1]",
            [{"layout": layout.to_dict(), "shape": [20, 3]}, body.tolist()],
        )
        assert found == up


def test_the_camera_feeds_the_stream_and_reaches_no_other_host(page, trained, tmp_path):
    page.route("**/*.task", lambda route: route.fulfill(status=404))
    page.click("#camera")
    assert "hand_landmarker.task" in complaint(page)

    frames = synthetic_session(["grab"], seed=3)[0].astype(np.float32)
    side = [[{"categoryName": "Right"}]]
    results = [{"landmarks": [landmarks(frame)], "handedness": side} for frame in frames]
    page.route("**/*.task", lambda route: route.fulfill(body="fake"))
    page.route(
        "**/vision_bundle.mjs",
        lambda route: route.fulfill(body=FAKE_TRACKER, content_type="text/javascript"),
    )
    with serving(tmp_path) as (elsewhere, requests):
        page.evaluate(
            "(given) => void Object.assign(window, given)",
            {"results": results, "none": {"landmarks": []}, "elsewhere": elsewhere},
        )
        page.click("#camera")
        page.evaluate(
            """async () => {
              const isOn = () => document.body.dataset.state === "busy";
              while (isOn() && !(window.times?.length > results.length)) {
                await new Promise(requestAnimationFrame);
              }
            }"""
        )
        page.click("#stop")
        assert complaint(page) == ""
    assert requests == []
    assert page.evaluate("isClosed")

    # The tracker's last result came after Stop.
    times = page.evaluate("times")[:-1]
    seen = [*frames, *[None] * len(times)]
    lines = [(frame, time / 1000, "Right") for frame, time in zip(seen, times, strict=False)]
    expected = events_of(trained.stream(background=["wave"]), lines)
    assert [event["label"] for event in expected] == ["grab"]
    assert_same(listed(page), expected)
