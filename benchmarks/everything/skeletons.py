"""Training, prediction, streaming and export of the skeleton recogniser."""

from dataclasses import replace
from functools import partial

import numpy as np
import onnxruntime

import crispgraph as cg
from benchmarks.everything import inputs
from benchmarks.everything.table import Case, Work, duration
from benchmarks.everything.timing import Cost, elapsed, now
from benchmarks.peers import ddnet
from benchmarks.peers.minirocket import MiniRocket

ALONE, SAMPLED_EPOCHS, FRAMES = 100, 4, 200


def whole_ddnet(clips, labels, share=1):
    """At the pace of its quickest of a few epochs on a sample, and nothing for augmentation."""
    marks, every = [], len(clips) // inputs.CLIPS[0]
    model = ddnet.DDNet(0, SAMPLED_EPOCHS)
    model.fit(clips[::every], labels[::every], lambda: marks.append(now()))
    return Cost(share * ddnet.EPOCHS * every * np.diff(marks).min())


def briefly_fitted(clips, labels):
    """The time of a prediction does not depend on how well the models have learned."""
    ours = cg.SkeletonClassifier(replace(cg.RECIPES["default"], steps=200)).fit(clips, labels)
    return ours.recognizer_, MiniRocket(0).fit(clips, labels)


def training(job, recipe, clips, labels, peers):
    work = Work(3 * recipe.work_for(clips[0].shape[1]) * recipe.steps_for(len(clips)))
    ours = partial(cg.SkeletonClassifier(recipe).fit, clips, labels)
    theirs = {peer: partial(fit, clips, labels) for peer, fit in peers.items()}
    work = work if recipe.architecture == "temporal" else None
    return Case(f"`fit`, {job}", len(clips), "clips", ours, theirs, work, is_warm=True, patience=0)


def one_at_a_time(predict, clips):
    """The cost of one."""
    return Cost(elapsed(lambda: [predict([clip]) for clip in clips]) / len(clips))


def work_of(model, clips):
    """The network's products, and one addition for each coordinate that is read."""
    return Work(len(clips) * model.network.multiply_adds() + sum(clip.size for clip in clips))


def prediction(model, peer, clips):
    longer = [clip.repeat(10, axis=0) for clip in clips[:ALONE]]
    for some in (clips[:ALONE], longer):
        ours, theirs = (partial(one_at_a_time, side.predict, some) for side in (model, peer))
        frames, work = sum(map(len, some)) // ALONE, Work(work_of(model, some)[0] / ALONE)
        yield Case("`predict`, one clip", frames, "frames", ours, {"MiniRocket": theirs}, work)
    gaps, absent = [clip.copy() for clip in clips], [clip.copy() for clip in clips]
    for with_gap, with_absent in zip(gaps, absent, strict=True):
        with_gap[len(with_gap) // 3 : len(with_gap) // 2, 5:9] = with_absent[:, 10:] = np.nan
    for job, method, given in [
        ("`predict`, a batch", model.predict, clips),
        ("`predict`, a batch", model.predict, 10 * clips),
        ("`predict`, half the joints unseen", model.predict, absent),
        ("`predict`, a gap in every clip", model.predict, gaps),
        ("`transform`", model.transform, clips),
    ]:
        whole = {"MiniRocket": partial(peer.predict, clips * (len(given) // len(clips)))}
        yield Case(job, len(given), "clips", partial(method, given), whole, work_of(model, given))


def streaming(model, peer, recording):
    recording = np.asarray(recording)
    for tracks, job in [(1, "each track"), (100, "each track"), (100, "tracks that move as one")]:
        last = (len(recording) - 2 * FRAMES) * (job == "each track")
        starts, laps = np.linspace(0, last, tracks).astype(int), []

        def ours(starts=starts, laps=laps):
            stream = model.stream()

            def push_all(row):
                stream.push_all(recording[starts + row], row / 30)

            if starts.any():  # tracks that start on different frames tick on different frames
                for first in (2, 1):
                    stream.push_all(recording[starts[: first * len(starts) // 3]], -first / 30)
            laps[:] = [elapsed(partial(push_all, row)) for row in range(2 * FRAMES)]
            return Cost(np.mean(laps))

        windows = partial(peer.predict, [recording[start : start + 32] for start in starts])
        yield Case(
            f"`stream`, a frame of {job}",
            tracks,
            "tracks" if tracks > 1 else "track",
            ours,
            {"MiniRocket on one window a track": windows},
            is_warm=True,
            note=lambda laps=laps: f"worst frame {duration(max(laps))}",
        )


def files(model, clips, folder):
    stored, exported = folder / "model.safetensors", folder / "model.onnx"
    model.save(stored)
    model.export(exported)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    opening = partial(onnxruntime.InferenceSession, exported, options)
    session = opening()
    name = session.get_inputs()[0].name
    saving = partial(model.save, stored)
    yield Case("`load`", 1, "", partial(cg.load, stored), {"ONNX Runtime's session": opening})
    yield Case("`export`", 1, "", partial(model.export, exported), {"`save`": saving})
    ours = partial(one_at_a_time, lambda one: session.run(None, {name: one[0]}), clips[:ALONE])
    baseline = {"`predict`": partial(one_at_a_time, model.predict, clips[:ALONE])}
    yield Case("the ONNX file, one clip", 1, "", ours, baseline)


def cases(folder):
    small, large = map(inputs.gestures, inputs.CLIPS)
    model, peer = briefly_fitted(*small)
    default, tiny, paper = (cg.RECIPES[name] for name in ("default", "tiny", "paper"))
    peers = {"DD-Net, extrapolated": whole_ddnet, "MiniRocket": MiniRocket(0).fit}
    for data in (small, large):
        yield training("default", default, *data, peers)
    for job, recipe, share in [
        ("tiny, a tenth of its steps", replace(tiny, steps=tiny.steps // 10), 0.1),
        ("paper, a hundredth of its epochs", replace(paper, epochs=paper.epochs // 100), 0.01),
    ]:
        for data in (small, large):
            peers = {"that share of DD-Net's": partial(whole_ddnet, share=share)}
            yield training(job, recipe, *data, peers)
    unseen = large[0][: len(small[0])]
    yield from prediction(model, peer, unseen)
    yield from streaming(model, peer, inputs.session(3000))
    yield from files(model, unseen, folder)
