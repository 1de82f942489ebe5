"""The short cuts give what the long way does, also where files are odd or broken."""

import numpy as np
import pandas as pd
import pytest

import crispgraph as cg
from crispgraph.formats.skeletons.files import raw
from crispgraph.formats.skeletons.files.tables import bulk, clips
from tests.formats.skeletons.test_tables import long, wide


@pytest.fixture
def agree(monkeypatch):
    def agree(path, short_cut):
        slow = cg.read_dataset(path, skip_broken=True)
        monkeypatch.setattr(raw, "_LARGE_BYTES", 30_000)
        monkeypatch.setattr(bulk, "_FEWEST_FILES", 2)
        monkeypatch.setattr(bulk, "_FILES_AT_ONCE", 4)
        with monkeypatch.context() as patch:
            patch.setattr(clips, "parse_table", short_cut(clips.parse_table))
            patch.setattr(clips, "as_grid", as_grid)
            quick = cg.read_dataset(path, skip_broken=True)
        np.testing.assert_equal(vars(quick), vars(slow))
        return quick

    as_grid = clips.as_grid
    monkeypatch.setattr(clips, "as_grid", lambda rows: None)
    return agree


def counted(calls):
    return lambda parse: lambda path, text: (calls.append(path), parse(path, text))[1]


@pytest.mark.parametrize(
    "more", [{}, {"frame": np.arange(12) * 2}, {"time": np.arange(12) * 40}, {"visibility3": 0.1}]
)
def test_many_small_files(hand, write, tmp_path, agree, more):
    texts = [wide(hand(seed=seed), **more).to_csv(index=False) for seed in range(24)]
    lines = texts[0].splitlines(keepends=True)
    texts[0] = "".join([lines[0], *lines[:0:-1]])
    texts[1] = texts[1].replace("\n", "\r\n").rstrip()
    texts[2] = "".join([*lines[:4], "\n", *lines[4:]])
    texts[5] = "".join([*lines[:4], lines[4].replace("0.", "x", 1), *lines[5:]])
    texts[9] = "".join([*lines[:4], "," + lines[4].partition(",")[2], *lines[5:]])
    texts[13] = texts[13].replace(",", ";")
    for n, text in enumerate(texts):
        write(f"a/{n}.csv", text)
    assert len(agree(tmp_path, counted(calls := [])).clips) == 23
    assert len(calls) < 12


@pytest.mark.parametrize("kind", ["plain", "gaps", "restarts", "shuffled", "repeats", "blank row"])
def test_one_large_table(hand, write, agree, kind):
    table = pd.concat(
        long(hand(seed=n), video=f"0{n}", label="ab"[n % 2], visibility=0.5) for n in range(6)
    )
    table = {
        "gaps": table.query("frame != 5"),
        "restarts": table.drop(columns="video").assign(label="a"),
        "shuffled": table.sample(frac=1, random_state=0),
        "repeats": pd.concat([table, table[:21]]),
    }.get(kind, table)
    text = table.to_csv(index=False) + ",,,,,,,\n" * (kind == "blank row")
    agree(write("t.csv", text), counted(calls := []))
    assert len(calls) == (kind == "blank row")
