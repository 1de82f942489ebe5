"""The CPU time of a frame in exported C, beside that of one track among 100 in Python.

python -m benchmarks.c_frame MODEL RECORDING [--build "clang -O3 -march=native"]
"""

import argparse
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import crispgraph as cg
from benchmarks.harness import one_thread, print_table

TRACKS, ROUNDS = 100, 5
PROGRAM = """
#include <stdio.h>
#include <time.h>
#include "m.h"

static m_state state;
static float frames[FRAMES][m_joints * m_coordinates];

int main(void) {
  m_event event;
  if (fread(frames, sizeof frames, 1, stdin) != 1) return 1;
  const clock_t start = clock();
  for (int i = 0; i < FRAMES; i++) m_push(&state, frames[i], m_period, &event);
  printf("%g %zu", (double)(clock() - start) / CLOCKS_PER_SEC / FRAMES, sizeof state);
}
"""


def in_c(model, frames, build):
    """The least seconds a frame of some rounds, and the bytes of a state."""
    with tempfile.TemporaryDirectory() as folder:
        model.export(Path(folder, "m.c"))
        Path(folder, "main.c").write_text(PROGRAM)
        words = [*shlex.split(build), f"-DFRAMES={len(frames)}", "main.c", "m.c", "-lm", "-o", "m"]
        subprocess.run(words, cwd=folder, check=True)
        program, given = Path(folder, "m"), frames.tobytes()
        runs = [subprocess.check_output([program], input=given).split() for _ in range(ROUNDS)]
    return min(float(seconds) for seconds, _ in runs), int(runs[0][1])


def in_python(model, frames):
    """Likewise. Each track is at another place in the recording."""
    places, rounds = np.linspace(0, len(frames), TRACKS, endpoint=False).astype(int), []
    batches = [frames.take(places + step, axis=0, mode="wrap") for step in range(600)]
    for _ in range(ROUNDS):
        stream, start = model.stream(), time.process_time()
        for batch in batches:
            stream.push_all(batch)
        rounds.append((time.process_time() - start) / len(batches) / TRACKS)
    return min(rounds)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model")
    parser.add_argument("recording")
    parser.add_argument("--build", default="cc -std=c99 -O2", help="the compiler and its options")
    arguments = parser.parse_args()
    one_thread()
    model = cg.load(arguments.model)
    frames = model.intake.frames(model.read(arguments.recording))
    seconds, size = in_c(model, frames, arguments.build)
    row = f"{1e6 * seconds:.2f}", f"{1e6 * in_python(model, frames):.2f}", f"{size / 1000:.1f}"
    print_table(["C, µs", f"Python, one track of {TRACKS}, µs", "a C state, kB"], [row])


if __name__ == "__main__":
    main()
