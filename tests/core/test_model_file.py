import contextlib
import json

import numpy as np
import pytest
import safetensors.numpy

from crispgraph.core.errors import InputError
from crispgraph.core.model_file import FORMAT_VERSION, ModelFile

FILE = ModelFile("kind", {"names": ["é", "<b>"]}, {"a": np.arange(6.0).reshape(2, 3).T})


def test_round_trip_keeps_settings_and_strided_arrays(tmp_path):
    FILE.write(tmp_path / "m")
    again = ModelFile.read(tmp_path / "m")
    assert (again.kind, again.settings) == (FILE.kind, FILE.settings)
    np.testing.assert_array_equal(again.arrays["a"], FILE.arrays["a"])


def test_every_truncation_is_refused(tmp_path):
    content = FILE.to_bytes()
    for length in range(0, len(content), 7):
        (tmp_path / "m").write_bytes(content[:length])
        with pytest.raises(InputError, match="cut short"):
            ModelFile.read(tmp_path / "m")


def test_no_flipped_bit_changes_a_model_unnoticed(tmp_path):
    content = FILE.to_bytes()
    for place in range(len(content)):
        flipped = bytearray(content)
        flipped[place] ^= 1 << place % 8
        (tmp_path / "m").write_bytes(flipped)
        with contextlib.suppress(InputError):
            assert ModelFile.read(tmp_path / "m").to_bytes() == content


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        ({"crispgraph": json.dumps({"format": FORMAT_VERSION + 1})}, "Upgrade crispgraph"),
        ({"crispgraph": "[]"}, "damaged"),
        (None, "not saved by crispgraph"),
    ],
)
def test_other_files_are_named_for_what_they_are(tmp_path, metadata, message):
    safetensors.numpy.save_file({"a": np.zeros(1)}, tmp_path / "m", metadata)
    with pytest.raises(InputError, match=message):
        ModelFile.read(tmp_path / "m")
