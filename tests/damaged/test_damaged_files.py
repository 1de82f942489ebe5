import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_damaged_files_end_quickly_in_a_result_or_a_clear_error():
    """In a process of its own, for the caps, and so that a crash fails only this test."""
    command = [sys.executable, "-m", "tests.damaged.run", "--rounds", "60"]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert run.stdout.endswith(" 0 faults\n")
