"""Weights come from a server on this machine, a folder or a zip file."""

import hashlib
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from crispgraph import InputError
from crispgraph.tracking import weights

CONTENT = b"....TFL3 a network"
NET = weights.Weights("net.tflite", 1, hashlib.sha256(CONTENT).hexdigest())


@pytest.fixture(autouse=True)
def served(tmp_path, monkeypatch):
    (tmp_path / NET.name).write_bytes(CONTENT)
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as host:
        threading.Thread(target=host.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(weights, "HOST", f"http://127.0.0.1:{host.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.delenv(weights.VARIABLE, raising=False)
        yield tmp_path / NET.name
        host.shutdown()


def test_weights_are_fetched_once(served):
    assert NET.load() == CONTENT
    served.unlink()
    assert NET.load() == CONTENT


def test_a_failed_fetch_keeps_nothing_and_names_the_other_way(served, tmp_path):
    served.write_bytes(b"another")
    with pytest.raises(InputError, match=r"wrong checksum.*--weights"):
        NET.load()
    served.unlink()
    with pytest.raises(InputError, match=r"cannot be fetched.*--weights"):
        NET.load()
    assert not (tmp_path / "cache").exists()


def test_given_weights_are_found_by_checksum_and_never_fetched(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "hand.task", "w") as archive:
        archive.writestr("first.tflite", b"another")
        archive.writestr("deep/renamed.tflite", CONTENT)
    assert NET.load(tmp_path / "hand.task") == NET.load(tmp_path) == CONTENT
    (tmp_path / "empty").mkdir()
    for name, said in (("empty", "has no net.tflite"), ("absent", "cannot be read")):
        monkeypatch.setenv(weights.VARIABLE, str(tmp_path / name))
        with pytest.raises(InputError, match=said):
            NET.load()
