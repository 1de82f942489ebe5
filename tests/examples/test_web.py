import functools
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest

from crispgraph.skeleton.data.synthetic import synthetic_session
from examples.web.prepare import prepare

PAGE = Path(__file__).parents[2] / "examples" / "web"


@pytest.fixture
def address(tmp_path):
    for name in ("index.html", "replay.js", "node_modules"):
        (tmp_path / name).symlink_to(PAGE / name)
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.browser
def test_the_page_recognises_a_replayed_recording(trained, model_path, tmp_path, address):
    from playwright.sync_api import sync_playwright

    performed = ["swipe_left", "grab", "circle"]
    frames, _ = synthetic_session(performed, seed=3)
    frames[-12:-4, 8] = np.nan
    np.save(tmp_path / "session.npy", frames)
    prepare(model_path, tmp_path / "session.npy", tmp_path)

    chromium = shutil.which("chromium")
    assert chromium, "Install Chromium, so that `chromium` is on the PATH."
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(f"{address}/?fps=1000")
        state = page.wait_for_selector("body[data-state]").get_attribute("data-state")
        assert state == "finished", page.inner_text("#gesture")
        assert page.inner_text("#seen").split(", ") == performed
        assert page.inner_text("#gesture") == "no gesture"
        assert page.inner_text("#classes").split() == trained.classes_.tolist()
        in_browser = page.evaluate("latest.probabilities")
    in_python = trained.predict_proba([frames[-length:] for length in (20, 30, 45)])
    assert np.abs(in_python - in_browser).max(axis=1).min() < 1e-4
