import numpy as np
import pytest


@pytest.fixture
def hand():
    """Make a moving hand in MediaPipe's joint order and image coordinates."""

    def make(frames=12, seed=0):
        rng = np.random.default_rng(seed)
        angles = np.repeat(np.linspace(-0.9, 0.7, 5), 4)
        reach = np.tile([0.10, 0.14, 0.17, 0.20], 5)
        fingers = np.stack([reach * np.sin(angles), -reach * np.cos(angles), -reach / 5], axis=1)
        pose = np.vstack([[0, 0, 0.001], fingers]) + np.array([0.4, 0.7, 0])
        drift = np.cumsum(rng.normal(0, 0.004, (frames, 1, 3)), axis=0) * [1, 1, 0]
        return (pose + drift + rng.normal(0, 0.002, (frames, 21, 3))).round(5).astype(np.float32)

    return make


@pytest.fixture
def write(tmp_path):
    """Write an array, bytes, text, or rows of cells to a path below a temporary folder."""

    def write(name, content, header=None, separator=","):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".npy":
            np.save(path, content)
            return path
        if not isinstance(content, str | bytes):
            rows = [header, *content] if header else content
            content = "".join(separator.join(map(str, row)) + "\n" for row in rows)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
