import numpy as np
import pytest

import crispgraph as cg
from crispgraph.training.labels import deal, encode_all
from crispgraph.training.protocol import as_mask

MEASURED = np.random.default_rng(0).normal(size=2000)


def test_graph_labels_may_not_mix_words_and_numbers():
    with pytest.raises(cg.InputError, match="mix strings and numbers"):
        encode_all(["ring", 7], 2, "graph")


@pytest.mark.parametrize("share", [0, 0.1, 0.2, 0.35, 0.5])
def test_each_class_gives_its_share(share):
    targets = np.repeat([0, 1, 2, -1], [40, 20, 1, 9])
    masks = deal(targets, share, np.random.default_rng(0))
    for mask in masks:
        assert np.bincount(targets[mask], minlength=3).tolist() == [40 * share, 20 * share, 0]
    assert share > 0.2 or masks.sum(axis=0).max() <= 1


def test_minus_one_is_no_position():
    """For a node it means unknown, and must not quietly choose the last one."""
    with pytest.raises(cg.InputError, match="positions below 3"):
        as_mask([0, -1], 3)


@pytest.mark.parametrize(
    "labels",
    [
        MEASURED[:30].round(3),
        MEASURED[:4].astype(np.float32),
        MEASURED.round(1),
        np.repeat(MEASURED[:30], 3),
        [f"{value:.3f}".replace("-", "−").replace(".", ",") for value in MEASURED[:12]],
        ["<0.1", *(f"{value:.2e}" for value in MEASURED[:12])],
        (50_000 + 9000 * MEASURED[:30]).astype(int),
    ],
)
def test_measurements_are_no_classes(labels):
    with pytest.raises(cg.InputError, match=r"measurements.*'class "):
        encode_all(labels, len(labels), "clip")


@pytest.mark.parametrize(
    "labels",
    [
        [0.5, 1.0, 1.5],
        np.float32([0.1, 0.2, 0.3]),
        ["0.5", "1.0", "1.5"] * 4,
        [0.126, -0.132] * 3,
        np.tile(np.arange(1, 11) / 2, 3),
        np.arange(100),
        np.arange(100, 5000, 100.0),
        np.tile(np.arange(40) ** 2, 2),
        [f"class {value:.3f}" for value in MEASURED[:30]],
    ],
)
def test_classes_may_be_named_by_numbers(labels):
    classes, targets = encode_all(labels, len(labels), "clip")
    assert classes[targets].tolist() == np.asarray(labels).tolist()
