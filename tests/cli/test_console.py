import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.test_every_command import CALLS, words_of

FULL = Path("/dev/full")
pytestmark = pytest.mark.skipif(not FULL.exists(), reason="needs a device that is always full")


def test_every_command_says_when_its_results_cannot_be_printed(
    crispgraph, stocked, brief_training, monkeypatch
):
    for name in CALLS:
        with FULL.open("w") as full, monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", full)
            said = crispgraph(*words_of(name), "--json", status=2).err
        assert "Error: standard output cannot be written: No space left" in said, name


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("option", ["--help", "--version"])
def test_nothing_more_is_said_at_exit(option, unbuffered):
    command = [sys.executable, "-m", "crispgraph", option]
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    with FULL.open("w") as full:
        run = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, env=environment)
        assert (run.returncode, len(run.stderr.splitlines())) == (2, 1)
        assert subprocess.run(command, stdout=full, stderr=full, env=environment).returncode == 2


def test_notes_that_cannot_be_printed_stop_nothing(crispgraph, stocked, monkeypatch):
    with FULL.open("w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", full)
        assert crispgraph("mesh", "spectrum", "sitting.obj").out
