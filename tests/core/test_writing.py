import os

import pytest

from crispgraph.core.errors import InputError
from crispgraph.core.writing import check_writable, write_atomically


def test_an_interrupted_write_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    path = tmp_path / "m"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_atomically(path, b"new")
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(path, b"old")]


def test_checking_leaves_nothing_behind(tmp_path):
    check_writable(tmp_path / "m")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", [".", "missing/m", "file/m", "n" * 300])
def test_paths_that_cannot_be_written(tmp_path, name):
    (tmp_path / "file").touch()
    with pytest.raises(InputError):
        check_writable(tmp_path / name)
