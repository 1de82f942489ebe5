"""Building and running C, with every warning an error."""

import shutil
import subprocess

import pytest

STRICT = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
SANITISED = ["-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def run(folder, *words, given=b""):
    """The standard output of a command that must succeed without a complaint."""
    done = subprocess.run(words, cwd=folder, input=given, capture_output=True)
    assert (done.returncode, done.stderr.decode(errors="replace")) == (0, "")
    return done.stdout
