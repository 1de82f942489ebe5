"""What the tests of the JavaScript module and of the page share."""

import json
import subprocess
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

PAGE = Path(__file__).parents[2] / "examples" / "web"
_PRELUDE = """
import { readFileSync } from "node:fs";
import { load } from "crispgraph";
import * as ort from "onnxruntime-web";
const given = JSON.parse(readFileSync(0, "utf8"));
"""


def in_node(body, **given):
    """What `body` returns, with `load`, `ort` and `given` in scope."""
    script = f"{_PRELUDE} console.log(JSON.stringify(await (async () => {{ {body} }})()));"
    done = subprocess.run(
        ["node", "--input-type=module", "--eval", script],
        input=json.dumps(given, default=plain),
        cwd=PAGE,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout)


def plain(value):
    if isinstance(value, np.ndarray):
        return np.where(np.isnan(value), None, value).tolist()
    return str(value)


def landmarks(points, visibility=0):
    """As MediaPipe's Tasks give them, where hands have a visibility of 0."""
    scores = np.broadcast_to(visibility, len(points)).tolist()
    rows = zip(points.tolist(), scores, strict=True)
    return [{"x": x, "y": y, "z": z, "visibility": score} for (x, y, z), score in rows]


def events_of(stream, lines):
    return [asdict(e) for line in lines for e in stream.push(*line)] + [
        asdict(event) for event in stream.flush()
    ]


def assert_same(found, expected, second=1):
    assert [(e["label"], e["track"]) for e in found] == [(e["label"], e["track"]) for e in expected]
    for key, tolerance in {
        "start": 2e-3 * second,
        "end": 2e-3 * second,
        "confidence": 1e-3,
    }.items():
        wanted = pytest.approx([event[key] for event in expected], abs=tolerance, rel=0)
        assert [event[key] for event in found] == wanted
