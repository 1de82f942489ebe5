"""Break the source in small ways, and list the breakages that no test notices: `make mutate`.

mutmut supplies the mutants. Its own runner would train the shared model again for each, and leaves
constants alone. So the tests run once here, to see which lines the quick ones reach. Then each
mutant gets a fork of this process, and the tests that reach its line, the quickest first.

A test that trains, or starts another process, is not asked: a survivor may still fail those.
"""

import gc
import os
import signal
import traceback
from collections import Counter
from itertools import accumulate
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol
from coverage import Coverage
from hypothesis import Phase, settings
from mutmut.configuration import config as mutmut_config

from tests.mutation.mutants import mutants_of

# Seconds of CPU: for one test, and for all that are tried on one mutant.
TEST_SECONDS, MUTANT_SECONDS = 1.0, 2.0
# A mutant that takes this long is caught in a loop, which counts as noticed.
STUCK_SECONDS = 6


def pytest_addoption(parser):
    parser.addoption("--modules", default="", help="only those whose path holds this text")
    parser.addoption("--share", type=float, default=1.0, help="of each module's mutants")
    parser.addoption("--seed", type=int, default=0, help="of that sample")


@pytest.hookimpl(tryfirst=True)
def pytest_collection():
    settings.register_profile("unshrunk", settings(), phases=[Phase.generate])
    settings.load_profile("unshrunk")


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(fixturedef):
    """The forks inherit a session's fixtures, so those cost a test nothing."""
    if fixturedef.scope != "session":
        return (yield)
    timer = signal.setitimer(signal.ITIMER_PROF, 0)
    try:
        return (yield)
    finally:
        signal.setitimer(signal.ITIMER_PROF, *timer)


def pytest_runtestloop(session):
    option, say = session.config.option, session.config.get_terminal_writer().line
    paths = [
        path
        for path in sorted(Path("src").rglob("*.py"))
        if option.modules in str(path) and mutmut_config().should_mutate(path)
    ]
    costs, reached = _survey(session.items, paths, say)
    say(f"{len(costs)} of {len(session.items)} tests pass quickly enough.")
    gc.freeze()  # or each fork would copy most of the memory
    tried, killed = Counter(), Counter()
    for path in paths:
        by_line = reached.contexts_by_lineno(str(path.resolve()))
        for mutant in mutants_of(path, option.share, option.seed):
            is_killed = _is_killed(mutant, _tests_for(mutant, by_line, costs))
            tried[path.parent] += 1
            killed[path.parent] += is_killed
            if not is_killed or option.verbose > 0:
                say(f"{'killed' if is_killed else 'survived'} {mutant}", flush=True)
    for folder, count in tried.items():
        say(f"{killed[folder]:4} of {count:4} killed in {folder}")
    return True


def _survey(items, paths, say):
    """The seconds of each quick test, and which tests reach which line."""
    signal.signal(signal.SIGPROF, _interrupt)
    coverage, costs = Coverage(data_file=None, include=list(map(str, paths))), {}
    with coverage.collect():
        for item in items:
            coverage.switch_context(item.nodeid)
            signal.setitimer(signal.ITIMER_PROF, TEST_SECONDS)
            has_passed = _passes(item)
            left, _ = signal.setitimer(signal.ITIMER_PROF, 0)
            if left and has_passed:
                costs[item] = TEST_SECONDS - left
            elif left:
                say(f"Left out, as it fails or is skipped: {item.nodeid}")
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    return costs, coverage.get_data()


def _interrupt(_, frame):
    """But not within an import, which would leave its library broken for the other tests."""
    if any(
        "importlib._bootstrap" in one.f_code.co_filename for one, _ in traceback.walk_stack(frame)
    ):
        signal.setitimer(signal.ITIMER_PROF, TEST_SECONDS)
    else:
        pytest.fail("too slow")


def _tests_for(mutant, by_line, costs):
    """The tests of the module's own room come first. A constant may matter on any line."""
    is_constant = mutant.change.contained_by_top_level_function is None
    own = [] if is_constant else by_line.get(mutant.line)
    names = set(own or (name for names in by_line.values() for name in names))
    room = mutant.path.parent.name
    items = [item for item in costs if item.nodeid in names]
    items.sort(key=lambda item: (item.path.parent.name != room, costs[item]))
    spent = accumulate(costs[item] for item in items)
    return [item for item, total in zip(items, spent, strict=True) if total <= MUTANT_SECONDS]


def _is_killed(mutant, items):
    if child := os.fork():
        return os.waitpid(child, 0)[1] != 0
    survives = False
    try:
        signal.setitimer(signal.ITIMER_PROF, STUCK_SECONDS)
        mutant.apply()
        survives = all(map(_passes, items))
    finally:
        os._exit(not survives)


def _passes(item):
    # With the session as what comes next, its fixtures stay.
    return all(report.passed for report in runtestprotocol(item, False, item.session))
