import os
import stat
from pathlib import Path

import numpy as np
import pytest

from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import CHECKPOINT, MODEL, FileKind
from crispgraph.core.model_file import ModelFile
from crispgraph.core.writing import check_writable, has_content, make_folder, write_atomically

OURS = FileKind("one of ours", rb"ours")


def test_an_interrupted_write_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    path = tmp_path / "m"
    path.write_bytes(b"ours")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_atomically(path, b"ours, new", OURS)
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(path, b"ours")]


def test_checking_leaves_nothing_behind(tmp_path):
    check_writable(tmp_path / "m", OURS)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", [".", "missing/m", "file/m", "n" * 300, "loop"])
def test_paths_that_cannot_be_written(tmp_path, name):
    (tmp_path / "file").touch()
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(InputError):
        check_writable(tmp_path / name, OURS)


def test_only_an_empty_file_or_one_of_the_kind_is_replaced(tmp_path):
    path = tmp_path / "m"
    for old in (b"", b"ours, old"):
        path.write_bytes(old)
        write_atomically(path, b"ours, new", OURS)
        assert path.read_bytes() == b"ours, new"
    path.write_bytes(b"not ours")
    with pytest.raises(InputError, match=r"not one of ours.*delete the file"):
        write_atomically(path, b"ours", OURS)
    assert path.read_bytes() == b"not ours"


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_the_mode_and_a_symbolic_link_stay(tmp_path, mode):
    (tmp_path / "far").mkdir()
    link, file = tmp_path / "link", tmp_path / "far" / "file"
    link.symlink_to("far/file")
    write_atomically(link, b"ours", OURS)
    (plain := tmp_path / "plain").touch()
    assert file.stat().st_mode == plain.stat().st_mode
    file.chmod(mode)
    write_atomically(link, b"ours, new", OURS)
    assert link.is_symlink()
    assert (file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (b"ours, new", mode)


def test_models_and_checkpoints_do_not_replace_each_other(tmp_path):
    files = {kind: ModelFile(kind, {}, {"A": np.ones(2)}) for kind in ("skeleton", "checkpoint")}
    for kind, file in [*files.items()] * 2:
        file.write(tmp_path / kind)
    for kind, other in zip(files, reversed(files), strict=True):
        with pytest.raises(InputError, match="would be overwritten"):
            files[kind].write(tmp_path / other)


def test_released_models_are_known_as_models():
    paths = list((Path(__file__).parents[1] / "stored").rglob("*.safetensors"))
    assert paths
    assert all(MODEL.matches(path) and not CHECKPOINT.matches(path) for path in paths)


def test_only_a_file_with_bytes_has_content(tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "full").write_bytes(b"x")
    names = "full", "empty", ".", "absent", "n" * 300
    assert [has_content(tmp_path / name) for name in names] == [True] + [False] * 4


def test_a_folder_is_made_with_its_parents_or_is_there_already(tmp_path):
    for _ in range(2):
        make_folder(tmp_path / "a" / "b")
    (tmp_path / "a" / "b" / "file").touch()
    with pytest.raises(InputError, match="cannot be made"):
        make_folder(tmp_path / "a" / "b" / "file")


def test_a_pipe_and_a_read_only_file_are_kept(tmp_path, monkeypatch):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="not a plain file"):
        check_writable(tmp_path / "pipe", OURS)
    (tmp_path / "m").touch()
    monkeypatch.setattr(os, "access", lambda *_: False)  # the mode would not stop root
    with pytest.raises(InputError, match="read-only"):
        check_writable(tmp_path / "m", OURS)
