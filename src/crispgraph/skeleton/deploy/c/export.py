"""The live recogniser as a C file and its header."""

import json
import os
import re
from pathlib import Path
from string import Template

import onnx

from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import C_HEADER, C_SOURCE
from crispgraph.core.writing import PathLike, replacing
from crispgraph.skeleton.deploy.c.operators import shape_of
from crispgraph.skeleton.deploy.c.source import compile_graph, literal

_HEADER = Template("""\
/* Written by crispgraph: the header of a live recogniser. Export again instead of editing. */
#ifndef ${m}_H_INCLUDED
#define ${m}_H_INCLUDED

#ifdef __cplusplus
extern "C" {
#endif

enum { ${m}_classes = $classes, ${m}_joints = $joints, ${m}_coordinates = $coordinates };

/* In UTF-8. The joints are in the order that a frame must have. */
extern const char *const ${m}_labels[${m}_classes];
extern const char *const ${m}_joint_names[${m}_joints];
/* The seconds between frames in training, and an interval that ends any gesture. */
extern const float ${m}_period, ${m}_flush_seconds;

/* One track, of $bytes bytes. Tracks share nothing, so each may have a thread of its own. */
typedef struct ${m}_state {
  float memory[$memory];
  float current[3];
  float work[$work];
} ${m}_state;

typedef struct ${m}_event {
  int label;        /* an index in ${m}_labels */
  float confidence; /* from 0 to 1; an event has at least $threshold */
  float start, end; /* in seconds before the last frame */
} ${m}_event;

/* Begin a track. A state that is all zeros, as a static one is at first, needs no reset. */
void ${m}_reset(${m}_state *state);

/* Take a frame of ${m}_joints * ${m}_coordinates numbers, joint after joint, with NaN for one that
   is not seen. `elapsed` is the seconds since the last frame, or ${m}_period if frames have no
   times. Returns non-zero if it wrote an event. To end a recording, push a frame of NaN after
   ${m}_flush_seconds. */
int ${m}_push(${m}_state *state, const float *frame, float elapsed, ${m}_event *event);

/* Returns non-zero if a gesture is going on, and then writes it, with an `end` of 0. */
int ${m}_current(const ${m}_state *state, ${m}_event *event);

#ifdef __cplusplus
}
#endif

#endif
""")

_SOURCE = Template("""\
/* Written by crispgraph: the source of a live recogniser. Export again instead of editing. */
#include "$header"

$step
const char *const ${m}_labels[${m}_classes] = {
$labels
};
const char *const ${m}_joint_names[${m}_joints] = {
$joint_names
};
const float ${m}_period = $period, ${m}_flush_seconds = $flush;

void ${m}_reset(${m}_state *state) {
  for (long i = 0; i < $memory; i++) state->memory[i] = 0;
  for (int i = 0; i < 3; i++) state->current[i] = 0;
}

static int report(${m}_event *event, float label, float confidence, float start, float end) {
  if (!(label >= 0 && label < $classes)) return 0;
  event->label = (int)label;
  event->confidence = confidence;
  event->start = start;
  event->end = end;
  return 1;
}

int ${m}_push(${m}_state *state, const float *frame, float elapsed, ${m}_event *event) {
  float found[4];
  step(frame, &elapsed, state->memory, found, state->current, state->work);
  state->current[0] += 1; /* so that zeros mean no gesture */
  return report(event, found[0], found[1], found[2], found[3]);
}

int ${m}_current(const ${m}_state *state, ${m}_event *event) {
  return report(event, state->current[0] - 1, state->current[1], state->current[2], 0);
}
""")


def export_c(live: onnx.ModelProto, path: PathLike) -> None:
    """Compile the graph of `live_graph`. Neither file is replaced unless both may be."""
    header = Path(path).with_suffix(".h")
    # C has no escapes in the name of a header.
    if re.search(r"""["'\\\x00-\x1f]|\?\?""", header.name) or header.name.lower() == "math.h":
        raise InputError(f"{path}: C cannot include a header called {header.name}. Rename it.")
    with replacing(path, C_SOURCE) as source_draft, replacing(header, C_HEADER) as header_draft:
        words = _words(live) | {"m": prefix_of(path), "header": header.name}
        source_draft.write_bytes(os.fsencode(_SOURCE.substitute(words)))
        header_draft.write_bytes(_HEADER.substitute(words).encode())


def prefix_of(path: PathLike) -> str:
    """The file's stem as a C identifier.

    >>> prefix_of("out/my hand-2.c"), prefix_of("3d.c")
    ('my_hand_2', 'model_3d')
    """
    words = re.findall("[A-Za-z0-9]+", Path(path).stem)
    return "_".join(words if words and words[0][0].isalpha() else ["model", *words])


def _words(live: onnx.ModelProto) -> dict[str, object]:
    facts = {one.key: json.loads(one.value) for one in live.metadata_props}
    (joints, coordinates), _, (memory,) = map(shape_of, live.graph.input)
    step, work = compile_graph(live.graph)
    return {
        "step": step,
        "memory": memory,
        "work": work,
        "bytes": f"{4 * (memory + 3 + work):,}",
        "classes": len(facts["labels"]),
        "joints": joints,
        "coordinates": coordinates,
        "labels": _strings(facts["labels"]),
        "joint_names": _strings(facts["layout"]["joints"]),
        "threshold": facts["threshold"],
        "period": literal(facts["period"]),
        "flush": literal(facts["flush"]),
    }


def _strings(names: list[object]) -> str:
    """Users' text goes nowhere but here, and in octal unless it is plainly harmless."""
    encoded = (str(name).encode(errors="backslashreplace") for name in names)
    escaped = (re.sub(rb"[^\w .,:()+-]", lambda m: b"\\%03o" % m[0][0], one) for one in encoded)
    return "\n".join(f'  "{one.decode()}",' for one in escaped)
