import pytest

import crispgraph as cg
from crispgraph.training.labels import as_mask, encode_all


def test_graph_labels_may_not_mix_words_and_numbers():
    with pytest.raises(cg.InputError, match="mix strings and numbers"):
        encode_all(["ring", 7], 2, "graph")


def test_minus_one_is_no_position():
    """For a node it means unknown, and must not quietly choose the last one."""
    with pytest.raises(cg.InputError, match="positions below 3"):
        as_mask([0, -1], 3)
