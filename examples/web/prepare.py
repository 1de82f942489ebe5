"""Convert any recording that a model reads for the page: prepare.py MODEL RECORDING OUT.jsonl"""

import json
import sys
from pathlib import Path

import numpy as np

import crispgraph as cg
from crispgraph.core.errors import InputError


def prepare(model_path, recording, output):
    model = cg.load(model_path)
    clip = model.read(recording)
    frames = np.where(np.isnan(clip), None, np.asarray(clip)).tolist()
    times = [None] * len(clip) if clip.times is None else clip.times.tolist()
    # With the joints' names, the page can tell if it is given another skeleton's model.
    lines = (
        {"frame": dict(zip(model.layout.joints, frame, strict=True)), "time": time}
        for frame, time in zip(frames, times, strict=True)
    )
    Path(output).write_text("".join(json.dumps(line) + "\n" for line in lines))


if __name__ == "__main__":
    if len(sys.argv) != 4 or not sys.argv[3].endswith(".jsonl"):
        sys.exit(__doc__)
    try:
        prepare(*sys.argv[1:])
    except (InputError, OSError) as error:
        sys.exit(str(error))
