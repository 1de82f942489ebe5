from tests.cli.conftest import brief_training, crispgraph, stocked

__all__ = ["brief_training", "crispgraph", "stocked"]
