"""What changes to the recordings cost the default recipe.

python -m benchmarks.robustness
"""

import argparse

import numpy as np

import crispgraph as cg
from benchmarks.harness import one_thread, percent, print_table, stored
from benchmarks.perturbations import AT_TEST_TIME
from benchmarks.protocols import CLIPS_ONLY, PROTOCOLS
from crispgraph.skeleton.scoring.metrics import scores

OTHER_UNITS = "other units and up axis, in training too"
Z_UP_IN_OTHER_UNITS = 0.0254 * np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]], dtype=np.float32)


def measure(protocol, seed):
    [(train, test)] = PROTOCOLS[protocol]()

    def per_class(model, clips):
        return scores(test.labels, model.predict(clips).tolist())["balanced_accuracy"]

    model = cg.SkeletonClassifier(CLIPS_ONLY, random_state=seed).fit(train.clips, train.labels)
    generator = np.random.default_rng(seed)
    found = {"none": per_class(model, test.clips)}
    for name, change in AT_TEST_TIME.items():
        found[name] = per_class(model, [change(clip, generator) for clip in test.clips])

    model.fit([clip @ Z_UP_IN_OTHER_UNITS for clip in train.clips], train.labels)
    found[OTHER_UNITS] = per_class(model, [clip @ Z_UP_IN_OTHER_UNITS for clip in test.clips])
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--protocols", nargs="+", default=["fpha", "msr"])
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    one_thread()
    columns = [
        [
            stored("robustness", (p, s), lambda p=p, s=s: measure(p, s))
            for s in range(arguments.seeds)
        ]
        for p in arguments.protocols
    ]
    print_table(
        ["change", *(f"{protocol}, %" for protocol in arguments.protocols)],
        (
            [name, *(percent([run[name] for run in runs]) for runs in columns)]
            for name in columns[0][0]
        ),
    )


if __name__ == "__main__":
    main()
