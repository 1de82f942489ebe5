import pytest

import crispgraph as cg
from crispgraph.core.model_file import CHECKPOINT, ModelFile


def test_every_public_name_is_listed_and_found():
    assert set(cg.__all__) <= set(dir(cg))
    assert all(getattr(cg, name) is not None for name in cg.__all__)


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("skeleton", "damaged"),
        ("node classifier", "damaged"),
        ("graph classifier", "damaged"),
        ("shape matcher", "damaged"),
        ("matrix completer", "damaged"),
        (CHECKPOINT, "unfinished training"),
        ("oracle", "Upgrade"),
    ],
)
def test_a_file_without_a_model_is_refused_by_its_name(tmp_path, kind, message):
    ModelFile(kind, {}, {}).write(tmp_path / "empty")
    with pytest.raises(cg.InputError, match=f"empty .*{message}"):
        cg.load(tmp_path / "empty")
