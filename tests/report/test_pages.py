import html
import pickle
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from crispgraph.report.pages.charts import Chart, round_ticks
from crispgraph.report.pages.confusion import FEW_CLASSES, Confusion
from crispgraph.report.pages.live import live_section
from crispgraph.report.pages.model import model_section
from crispgraph.report.pages.skeleton import Scored, Streamed, write_report
from crispgraph.report.pages.sketches import pose_strip
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.skeleton.scoring.metrics import confusion_matrix
from tests.report.made_up import ARABIC, evaluation_of, trial_of


@pytest.fixture
def wave(gestures):
    clip = gestures[0][gestures[1].index("wave")]
    return Dataset([clip], ["wave"], ["wave.npy"])


@pytest.fixture
def page_of(trained, wave, tmp_path):
    def write(answers=None, kind="test", streamed=None):
        scored = answers and Scored("Scores", evaluation_of(answers, wave.clips[0]), kind)
        write_report(tmp_path / "r.html", "m", trained.recognizer_, wave, scored, streamed)
        return (tmp_path / "r.html").read_text(encoding="utf-8")

    return write


def text_of(page):
    spaced = re.sub(r"</?(td|th|small)\b[^>]*>", " ", page)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", spaced)).split())


def test_pairs_are_ranked_by_their_mistakes_both_ways(page_of):
    answers = [("a", "b", 0.5)] * 3 + [("c", "d", 0.6)] * 2 + [("d", "c", 0.7)] * 2
    answers += [("a", "c", 0.4), ("b", "d", 0.9)] + [("a", "a", 1)] * 6
    assert (
        "the other way d taken for c 2 of 2 2 of 2 a taken for b 3 of 10 – "
        "b taken for d 1 of 1 – a taken for c 1 of 10 – Clips to check"
    ) in text_of(page_of(answers))


def test_the_matrix_has_a_row_for_each_true_class(page_of):
    page = page_of([("in", "out", 0.5)] * 2 + [("in", "in", 1)] * 3 + [("out", "out", 1)])
    assert "1 2 in 1 3 right 2 as out out 2 1 right Classes" in text_of(page)
    assert "orange. 0 7 0 1 as 7 7 Classes" in text_of(page_of([("0", "7", 1)]))


@given(st.lists(st.tuples(*2 * [st.sampled_from("abcdefghijklmn")]), min_size=1, max_size=20))
def test_blocks_are_the_components_of_the_confusion_matrix(cells):
    evaluation = evaluation_of([(*cell, 1) for cell in cells], None)
    confusion, classes = Confusion.of(evaluation), np.array(evaluation.classes)
    matrix = confusion_matrix(*zip(*cells, strict=True), evaluation.classes)
    count, owners = connected_components(matrix, directed=False)
    groups = [classes[owners == one].tolist() for one in range(count) if (owners == one).sum() > 1]
    few = len(classes) <= FEW_CLASSES
    assert sorted(confusion.blocks()) == ([evaluation.classes] if few else groups)
    assert sum(p.clips + p.reversed for p in confusion.pairs()) == matrix.sum() - matrix.trace()


def test_thousands_of_mistakes_are_all_listed_with_the_surest_first(page_of):
    answers = [(f"c{n % 300}", f"c{(n + n % 5) % 300}", 0.3 + n / 5000) for n in range(2500)]
    page = page_of(answers)
    listed = list(map(int, re.findall(r"data/c\d+/(\d+)\.npy", page)))
    assert listed == [n for n in reversed(range(2500)) if n % 5]
    assert len(page) < 1_000_000 and not re.search(r"<script|<link|\bsrc=|http", page)


@pytest.mark.parametrize(("kind", "who"), [("held_out", "the rehearsal"), ("cv", "a fold's model")])
def test_mistakes_of_other_models_are_marked_and_the_saved_one_answers_too(page_of, kind, who):
    answers = [("wave", "grab", 0.9), ("pinch", "grab", 0.8)]  # both clips show a wave
    text = text_of(page_of(answers, kind))
    assert f"(90%) by {who}. The saved model gets it right. data/wave/0.npy" in text
    assert f"(80%) by {who}. The saved model is wrong too: wave. data/pinch/1.npy" in text
    assert "saved model" not in text_of(page_of(answers))


def test_a_rehearsal_without_mistakes_lists_none(page_of):
    text = text_of(page_of([(label, label, 1) for label in "abcdefghij"], "held_out"))
    assert "0 wrong of 10 clips" in text and "Clips to check" not in text


def test_names_are_escaped_and_keep_their_direction_to_themselves(page_of):
    page = page_of(
        [(ARABIC, '"><i>', 0.5)], streamed=Streamed("L", *2 * [trial_of(ARABIC, "<i>")], 0)
    )
    assert "<i>" not in page and f"data/<bdi>{ARABIC}</bdi>/0.npy" in page
    assert ARABIC not in re.sub(r'<bdi>.*?</bdi>|<title>.*?</title>|title="[^"]*"', "", page)


def test_every_miss_and_false_alarm_is_listed_with_its_file_and_time(page_of):
    trial = trial_of("a", "b")
    text = text_of(page_of(streamed=Streamed("Live", trial, trial, False)))
    faults = "10.0–12.0 s missed a11.5–12.0 s loose a20.0–22.0 s missed b40.0–41.0 s false b"
    assert faults in text.partition("a/7.npy: 60 s")[2]
    assert "class missed loose false a 1 of 2 1 0 b 1 of 1 0 1" in text
    assert "0.5 66.7% 50.0% 1.0 0.6 33.3% 33.3% 1.0 0.7 (default)" in text
    assert "0.8 33.3% 50.0% 0.0 0.9 33.3% 100.0% 0.0" in text
    assert "saved model" not in text


def test_an_estimate_is_the_rehearsals_if_clips_were_held_out(page_of):
    trial = replace(trial_of("a", "b"), basis="spliced clips")
    text = text_of(page_of(streamed=Streamed("Live", trial, trial, True)))
    assert "They come from the rehearsal" in text and "7.npy" not in text
    own = replace(trial, is_held_out=False, announced=[[]])
    assert "from the rehearsal" not in page_of(streamed=Streamed("Live", own, own, True))


def test_the_listed_faults_add_up_to_a_real_trials_scores(trained):
    section = live_section(Streamed("", trained.live_trial_, trained.live_trial_, True))
    for verdict, score in {"missed": "missed", "loose": "loose", "false": "false_alarms"}.items():
        assert sum(count[verdict] for _, count in section["classes"]) == section[score]


def test_arrows_follow_the_wiring(trained, wave):
    section = model_section(trained.recognizer_, wave)
    pose = section["sketch"].poses[0].tolist()
    for matrix, drawn in zip(trained.recognizer_.connectivity_, section["wiring"], strict=True):
        numbers = [list(map(float, re.findall(r"-?\d+", arc))) for arc in drawn["arcs"]]
        links = [one[:2] + one[4:] for one in numbers] + [[x, y] * 2 for x, y, _ in drawn["rings"]]
        assert sorted(links) == sorted(pose[j] + pose[i] for i, j in np.argwhere(matrix))


def test_a_strip_runs_from_left_to_right_and_a_long_way_does_not_shrink_it():
    clip = np.array([[[0, 0], [1, 1], [np.nan] * 2]] * 9) + np.arange(9)[:, None, None] * [50, 0]
    strip = pose_strip(clip, Layout("stick", ("a", "b", "c"), ((0, 1), (1, 2))))
    starts, ends = strip.poses[:, 0, 0], strip.poses[:, 1, 0]
    assert (ends - starts > 35).all() and (starts[1:] > ends[:-1]).all() and ends[-1] < strip.width
    assert [(bones.count("M"), dots.count("M")) for bones, dots in strip.paths()] == [(1, 2)] * 5


def test_a_chart_places_points_between_its_ticks():
    chart = Chart.of({"one": ([2, 10], [0, 30]), "two": ([4], [24])})
    assert [points for *_, points in chart.lines] == ["0.0,100.0 100.0,0.0", "25.0,20.0"]
    assert (chart.x_ticks[1], chart.y_ticks[0]) == (("4", 25), ("30", 0))


@given(st.floats(0, 1e6), st.just(0) | st.floats(1e-3, 1e6))
def test_ticks_are_few_and_span_the_values(low, reach):
    ticks = round_ticks(low, low + reach)
    slack = 1e-5 * (ticks[1] - ticks[0])
    assert len(ticks) <= 8 and ticks[0] - slack <= low and low + reach <= ticks[-1] + slack


def test_a_report_imports_nothing_slow(trained, wave, tmp_path):
    trial, evaluation = trial_of("a", "b"), evaluation_of([("a", "b", 1)], wave.clips[0])
    results = Scored("", evaluation, "held_out"), Streamed("", trial, trial, True)
    arguments = tmp_path / "r.html", "m", trained.recognizer_, wave, *results
    code = (
        "import pickle, sys; from crispgraph.report.pages.skeleton import write_report;"
        "write_report(*pickle.load(sys.stdin.buffer));"
        "assert not {'matplotlib', 'PIL', 'scipy', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], input=pickle.dumps(arguments), check=True)
