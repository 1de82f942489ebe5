import numpy as np
import pytest

import crispgraph as cg
from crispgraph.formats.skeletons import write


@pytest.mark.parametrize(("shape", "parts", "clips"), [((9, 5, 3), 4, 10), ((5, 3), 2, 2)])
def test_numbered_clips_are_read_a_part_at_a_time_and_numbered_frames_together(
    tmp_path, monkeypatch, shape, parts, clips
):
    data, told = tmp_path / "data", []
    for number, values in enumerate(np.random.default_rng(0).random((10, *shape))):
        (folder := data / "ab"[number // 5]).mkdir(parents=True, exist_ok=True)
        np.save(path := folder / f"take_{number}.npy", values)
    monkeypatch.setattr(write, "PART_BYTES", 3 * path.stat().st_size)
    stored = cg.write_store(data, tmp_path / "s", progress=lambda _, total: told.append(total))
    assert (told, len(stored.clips)) == ([parts] * parts, clips)
    np.testing.assert_equal(list(stored.clips), cg.read_dataset(data).clips)
