import os
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import settings
from jaxtyping import install_import_hook

import crispgraph as cg

SOURCE = Path(cg.__file__).parent
# Modules that state their arrays' shapes have them checked at every call.
install_import_hook(
    [
        ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts)
        for path in SOURCE.rglob("*.py")
        if b"from jaxtyping import" in path.read_bytes()
    ],
    "beartype.beartype",
)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real data, which is not part of the repository."""
    folder = Path(os.environ.get("CRISPGRAPH_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"no real data at {folder}; set CRISPGRAPH_DATA")
    return folder


@pytest.fixture(scope="session")
def gestures():
    """Synthetic clips, labels and performers to train on."""
    from crispgraph.skeleton.data.synthetic import synthetic_gestures

    return synthetic_gestures(performers=5, takes=1, seed=0)


@pytest.fixture(scope="session")
def new_gestures():
    """Clips and labels of other performers."""
    from crispgraph.skeleton.data.synthetic import synthetic_gestures

    return synthetic_gestures(performers=4, takes=2, seed=1)[:2]


@pytest.fixture(scope="session")
def trained(gestures):
    """The default recipe, from 5 clips a class."""
    return cg.SkeletonClassifier().fit(*gestures)


@pytest.fixture(scope="session")
def model_path(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.safetensors"
    trained.save(path)
    return path


@pytest.fixture
def brief_recipes(monkeypatch):
    """With few steps, a fit also has few scenes to splice and to try out."""
    for name, recipe in cg.RECIPES.items():
        monkeypatch.setitem(cg.RECIPES, name, replace(recipe, steps=10))


@pytest.fixture(scope="session")
def quick():
    """A recipe for tests that need some model soon."""
    return replace(cg.RECIPES["tiny"], epochs=30, batch_size=32)
