import pytest

from crispgraph.shapes.synthetic import creatures


@pytest.fixture(scope="session")
def herd():
    """Meshes and labels to train on."""
    return creatures(6, 300)


@pytest.fixture(scope="session")
def strangers():
    return creatures(3, 300, seed=1)
