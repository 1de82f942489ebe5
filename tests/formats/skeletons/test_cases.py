"""The ordinary kinds of file that lie beside the shared data, each with what it must give."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import crispgraph as cg

OPTIONS = {"label-first-trajectories": {"rows": "clips"}}
REFUSED = {
    "header-in-wrong-order": "only in the order x, y, z",
    "label-first-trajectories": "--rows",
}


def check(folder):
    case, options = json.loads((folder / "case.json").read_text()), OPTIONS.get(folder.name, {})
    if folder.name in REFUSED:
        with pytest.raises(cg.InputError, match=REFUSED[folder.name]):
            cg.read_dataset(folder / case["path"])
        if not options:
            return
    if "labels" in case:
        data = cg.read_dataset(folder / case["path"], **options)
        clips = data.clips
        assert (data.labels, list(map(len, clips))) == (case["labels"], case["lengths"])
        assert data.splits == case.get("splits", data.splits)
    else:
        clips = [cg.read_clip(folder / case["path"])]
    assert_allclose(np.concatenate(clips), np.load(folder / "expected.npy"), atol=1e-4)
    if "joints" in case:
        assert list(clips[0].layout.one_person().joints) == case["joints"]
    if "fps" in case:
        assert_allclose(np.diff(clips[0].times), 1 / case["fps"], rtol=1e-2)


def test_every_case(shared_data):
    if not (folders := sorted(shared_data.parent.glob("cases/recordings/*"))):
        pytest.skip("there are no cases beside the shared data")
    for folder in folders:
        check(folder)
