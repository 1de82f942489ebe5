"""Build the packages, install the wheel outside the checkout, and use it as the docs say."""

import json
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.install
ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests" / "stored" / "format-1"


class Installation:
    """A fresh environment, and an empty folder to work in."""

    def __init__(self, folder):
        self.folder = folder
        subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)

    def attempt(self, program, *words, stdin=None):
        command = [self.folder / "env" / "bin" / program, *words]
        return subprocess.run(command, cwd=self.folder, input=stdin, capture_output=True, text=True)

    def run(self, *words, stdin=None):
        done = self.attempt(*words, stdin=stdin)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(self, *words):
        self.run("pip", "install", "--no-compile", "-c", ROOT / "constraints.txt", *words)


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """`build` makes the wheel from the sdist, so this also shows that the sdist is whole."""
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    return folder


@pytest.fixture(scope="module")
def wheel(dist):
    return next(dist.glob("*.whl"))


@pytest.fixture(scope="module")
def small(wheel, tmp_path_factory):
    small = Installation(tmp_path_factory.mktemp("small"))
    small.install("--no-deps", wheel)
    small.install("-r", ROOT / "requirements-predict.txt")
    shutil.copy(STORED / "skeleton.safetensors", small.folder / "model.safetensors")
    with np.load(STORED / "expected.npz") as stored:
        np.save(small.folder / "clip.npy", stored["clip"])
    return small


def test_the_packages_hold_the_source_and_no_data(dist, wheel):
    source = {
        f"crispgraph/{p.relative_to(ROOT / 'src/crispgraph')}" for p in ROOT.glob("src/**/*.py")
    }
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert source | {"crispgraph/py.typed", "crispgraph/report/pages/page.html"} <= names
    assert {Path(name).suffix for name in names} == {".py", ".typed", ".html", ".css"}
    with tarfile.open(next(dist.glob("*.tar.gz"))) as archive:
        assert not [n for n in archive.getnames() if "/results/" in n or "/node_modules/" in n]
        # The samples of stored formats only ever grow in number.
        assert sum(one.size for one in archive if "/tests/stored/" not in one.name) < 5_000_000


def test_the_small_install_has_nothing_heavy(small):
    installed = {entry["name"] for entry in json.loads(small.run("pip", "list", "--format=json"))}
    assert not installed & {"torch", "scikit-learn", "scipy", "numba", "matplotlib", "pyarrow"}


def test_the_small_install_predicts(small):
    clip = np.load(small.folder / "clip.npy")
    # Long enough that a full install would parse it with Arrow.
    slow_motion = clip.repeat(100_000 // clip.size + 1, axis=0)
    np.savetxt(small.folder / "clip.csv", slow_motion.reshape(len(slow_motion), -1), delimiter=",")
    printed = small.run("crispgraph", "predict", "model.safetensors", "clip.npy", "clip.csv")
    assert [line.split("\t")[1] for line in printed.splitlines()] == ["circle", "circle"]
    program = (
        "import crispgraph as cg\n"
        "print(*cg.load('model.safetensors').predict([cg.read_clip('clip.npy')]))"
    )
    assert small.run("python", "-c", program) == "circle\n"
    assert "circle" in small.run("crispgraph", "inspect", "model.safetensors")


def test_the_small_install_streams(small):
    lines = "\n".join(map(json.dumps, np.load(small.folder / "clip.npy").tolist()))
    for source in ("-", "clip.npy"):
        events = small.run(
            "crispgraph", "stream", "model.safetensors", source, "--flush", stdin=lines
        )
        assert events.startswith("circle\t")


@pytest.mark.parametrize("words", [["demo"], ["export", "model.safetensors", "-o", "model.onnx"]])
def test_the_small_install_names_a_missing_package(small, words):
    done = small.attempt("crispgraph", *words)
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith("Error: this needs the package")
    assert "Traceback" not in done.stderr


def test_the_full_install_does_the_main_job(wheel, tmp_path):
    full = Installation(tmp_path)
    full.install("--only-binary", ":all:", wheel)
    full.run("crispgraph", "demo", "demo")
    model, clips = "demo/model.safetensors", "demo/test"
    scores = full.run("crispgraph", "evaluate", model, clips, "--report", "report.html", "--json")
    assert json.loads(scores)["accuracy"] > 0.9
    assert "<svg" in (tmp_path / "report.html").read_text()
    assert "wave" in full.run("crispgraph", "stream", model, "demo/session.npy")
    full.run("crispgraph", "export", model, "-o", "model.onnx")
    assert (tmp_path / "model.onnx").stat().st_size > 100_000
    # A package that only the `dev` extra installs would be missed here.
    program = (
        "import crispgraph, importlib, pkgutil\n"
        "for found in pkgutil.walk_packages(crispgraph.__path__, 'crispgraph.'):\n"
        "    if not found.name.endswith('__main__'): importlib.import_module(found.name)"
    )
    full.run("python", "-c", program)
