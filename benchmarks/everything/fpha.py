"""The skeleton races on FPHA, which CRISPGRAPH_FPHA names. DD-Net trains to its end."""

import numpy as np

import crispgraph as cg
from benchmarks.everything import skeletons
from benchmarks.everything.timing import shared
from benchmarks.peers.ddnet import DDNet
from benchmarks.peers.minirocket import MiniRocket
from benchmarks.protocols import PROTOCOLS


def cases(folder):
    [(train, test)] = PROTOCOLS["fpha"]()
    model, peer = skeletons.briefly_fitted(train.clips, train.labels)
    yield from skeletons.prediction(model, peer, list(test.clips))
    yield from skeletons.streaming(model, peer, np.concatenate(test.clips))
    ddnet = shared(lambda: DDNet(0).fit(train.clips, train.labels))
    peers = {"DD-Net": lambda *_: ddnet(), "MiniRocket": MiniRocket(0).fit}
    for name in ("default", "tiny"):
        yield skeletons.training(name, cg.RECIPES[name], train.clips, train.labels, peers)
