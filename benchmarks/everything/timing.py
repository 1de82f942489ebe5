"""The seconds and peak memory of actions that take turns."""

import ctypes
import gc
import os
import statistics
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

BY_CPU_TIME = False
SECONDS_A_CASE, SECONDS_A_TURN, MOST_TURNS, PATIENCE = 0.5, 0.02, 9, 1.0
# A child's peak counts its parent's memory, so a small process stands between the two.
LAUNCHER = """
import os, sys, time
start, quiet = time.perf_counter(), [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, used = os.wait4(child, 0)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    """An action may return one, which then stands in place of its own."""

    seconds: float
    megabytes: float | None = None


def now():
    return time.process_time() if BY_CPU_TIME else time.perf_counter()


def elapsed(action):
    start = now()
    action()
    return now() - start


def python(*words, **environment):
    """The cost of a whole Python process."""
    launch = [sys.executable, "-S", "-c", LAUNCHER, sys.executable, *map(str, words)]
    done = subprocess.run(launch, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{words} failed:\n{done.stderr}")
    wall, cpu, megabytes = map(float, done.stdout.split())
    return Cost(cpu if BY_CPU_TIME else wall, megabytes)


def _resident(name):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(name)) * 1024 / 1e6


def _turn(action, calls):
    """The cost of one call, and how long one really took."""
    start, wall = now(), time.perf_counter()
    for _ in range(calls):
        result = action()
    cost = result if isinstance(result, Cost) else Cost((now() - start) / calls)
    return cost, (time.perf_counter() - wall) / calls


def _first_turn(action):
    """Free memory is handed back first, so that the rise in resident memory is the action's."""
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before, (cost, taken) = _resident("VmRSS"), _turn(action, 1)
    return Cost(cost.seconds, cost.megabytes or _resident("VmHWM") - before), taken


def costs(actions, patience=PATIENCE):
    """Each action's lower median over as many turns as fit, so that drift is shared.

    An action that takes more than `patience` seconds has one turn.
    """
    # As in any process that has run for a while, glibc then keeps freed blocks of up to this size.
    bytes(31 << 20)
    gc.freeze()
    deadline = time.perf_counter() + SECONDS_A_CASE
    firsts, lengths = zip(*map(_first_turn, actions), strict=True)
    laps = [[first.seconds] for first in firsts]
    for turn in range(1, MOST_TURNS):
        for action, taken, own in zip(actions, lengths, laps, strict=True):
            is_due = turn < 2 + (taken < SECONDS_A_CASE) or time.perf_counter() < deadline
            if taken < patience and is_due:
                own.append(_turn(action, max(int(SECONDS_A_TURN / taken), 1))[0].seconds)
    gc.unfreeze()
    return [
        Cost(statistics.median_low(own), first.megabytes)
        for own, first in zip(laps, firsts, strict=True)
    ]


def shared(action):
    """A slow peer that is timed once, however many rows it serves."""
    return cache(lambda: costs([action])[0])
