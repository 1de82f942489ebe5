"""Each page's examples run, in order, in a folder that holds the files they name."""

import shlex
from itertools import pairwise

import joblib
import pytest

from tests.docs.pages import GUIDES, blocks_of
from tests.tracking.fakes import film

WITH_EXAMPLES = [page for page in GUIDES if any(block.runs for block in blocks_of(page))]
TRACKER = ["my_tracker", "|"]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_run(page, stocked, brief_training, crispgraph):
    film(stocked / "videos" / "wave" / "take.mp4")
    film(stocked / "session.mp4")
    names = {}
    for block in blocks_of(page):
        assert block.language in ("python", "sh", "json", "text", "js", "c"), f"line {block.line}"
        if block.runs and block.language == "python":
            exec(compile("\n" * block.line + block.code, page, "exec"), names)
        elif block.runs and block.language == "sh":
            for line in block.code.splitlines():
                run_line(crispgraph, shlex.split(line, comments=True), stocked)


def run_line(crispgraph, words, folder):
    stdin = b""
    if words[:2] == TRACKER:
        words, stdin = words[2:], (folder / "frames.jsonl").read_bytes()
    assert words[0] == "crispgraph", "Mark the block with <!-- not run: why -->."
    with joblib.parallel_config(backend="sequential"):
        crispgraph(*words[1:], stdin=stdin)
    for option, value in pairwise(words):
        if option in ("-o", "--plot", "--report"):
            assert (folder / value).stat().st_size
