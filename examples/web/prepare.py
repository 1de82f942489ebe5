"""Write the two files that the page loads: python prepare.py MODEL RECORDING [FOLDER]"""

import json
import sys
from pathlib import Path

import numpy as np

import crispgraph as cg


def prepare(model_path, recording, folder=Path(__file__).parent):
    model = cg.load(model_path)
    model.export(Path(folder, "model.onnx"))
    clip = cg.read_clip(recording, **model.reading)
    Path(folder, "recording.json").write_text(
        json.dumps(np.where(np.isnan(clip), None, clip).tolist())
    )


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    prepare(*sys.argv[1:])
