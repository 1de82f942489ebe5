"""The reports in Chromium, with scripts off, on a phone and on a laptop."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

import crispgraph as cg
from crispgraph.report.pages import maps, skeleton
from crispgraph.shapes.evaluation import PairResult
from crispgraph.shapes.matching.quality import Correspondence
from crispgraph.skeleton.data.dataset import Dataset
from tests.report.made_up import ARABIC, LONG, NAMES, evaluation_of, trial_of

pytestmark = pytest.mark.browser

FAULTS = """() => {
  document.querySelectorAll("details").forEach((one) => (one.open = true));
  const faults = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (texts.nextNode()) {
    const node = texts.currentNode, text = node.data.trim(), owner = node.parentElement;
    range.selectNode(node);
    const box = range.getBoundingClientRect(), cell = owner.closest("td, th, figure, body");
    const room = cell.getBoundingClientRect();
    if (!text || !box.width) continue;
    if (box.left < room.left - 1 || box.right > Math.min(room.right, innerWidth) + 1)
      faults.push(`overflows: ${text}`);
    if (parseFloat(getComputedStyle(owner).fontSize) < 12 || box.height < 12)
      faults.push(`tiny: ${text}`);
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  return faults;
}"""

LEFT_EDGES = """(file) => [...file.childNodes].map((node) => {
  const range = document.createRange();
  range.selectNode(node);
  return range.getBoundingClientRect().left;
})"""


def write_skeleton_report(path, model, clips):
    """45 classes: a chain of 30 that are confused, and a small block of 8."""
    classes = [f"{NAMES[n % len(NAMES)]} {n}" for n in range(44)] + [ARABIC]
    answers = [(ARABIC, classes[37], 0.99)] + [(one, one, 1) for one in classes for _ in range(12)]
    answers += [(classes[n], classes[n + 1], 0.6) for n in [*range(29), *range(37, 43)] * 2]
    scored = skeleton.Scored(f"On {LONG}", evaluation_of(answers, clips[0]), "held_out")
    trial = trial_of(LONG, ARABIC)
    streamed = skeleton.Streamed("Live", trial, trial, True)
    model, examples = (
        replace(model, classes_=np.array(classes[:8])),
        Dataset(clips, classes[:8], []),
    )
    skeleton.write_report(path, LONG, model, examples, scored, streamed)


def write_map_report(path):
    mesh = cg.Mesh(np.eye(4, 3), [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]])
    same = np.arange(4)
    found = Correspondence(same, 0.5, same / 3, same > 0, "model")
    pairs = [PairResult(n, n + 1, found, same, same / 10) for n in range(4)]
    maps.write_report(path, LONG, [mesh] * 5, [same] * 5, NAMES, pairs)


def test_nothing_overflows_or_is_tiny_and_arabic_leaves_numbers_alone(trained, gestures, tmp_path):
    from playwright.sync_api import sync_playwright

    write_map_report(tmp_path / "maps.html")
    write_skeleton_report(tmp_path / "skeleton.html", trained.recognizer_, gestures[0][:8])
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(java_script_enabled=False)
        for name in ("maps.html", "skeleton.html"):
            page.goto((tmp_path / name).as_uri())
            for width in (390, 1280):
                page.set_viewport_size({"width": width, "height": 800})
                assert page.evaluate(FAULTS) == [], (name, width)
        folder, arabic, number = page.locator(".file").first.evaluate(LEFT_EDGES)
        assert folder < arabic < number
