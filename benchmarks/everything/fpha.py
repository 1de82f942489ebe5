"""The skeleton races on FPHA, which CRISPGRAPH_FPHA names. DD-Net trains to its end."""

import numpy as np

from benchmarks.everything import skeletons
from benchmarks.peers.ddnet import DDNet
from benchmarks.peers.minirocket import MiniRocket
from benchmarks.protocols import PROTOCOLS


def cases(folder):
    [(train, test)] = PROTOCOLS["fpha"]()
    model, peer = skeletons.briefly_fitted(train.clips, train.labels)
    yield from skeletons.prediction(model, peer, list(test.clips))
    yield from skeletons.streaming(model, peer, np.concatenate(test.clips))
    peers = {"DD-Net": DDNet(0).fit, "MiniRocket": MiniRocket(0).fit}
    yield from skeletons.training(train.clips, train.labels, ["default"], peers)
