import subprocess
import sys
from dataclasses import replace

import networkx
import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone

import crispgraph as cg
from crispgraph.core.model_file import ModelFile


def quick(**settings):
    return cg.MatrixCompleter(**{"sweeps": 60, "rank": 7} | settings)


def everything(model):
    return model.predict(model.rows_[:, None], model.columns_)


@pytest.fixture(scope="module")
def data(communities):
    return communities()


@pytest.fixture(scope="module")
def model(data):
    return cg.MatrixCompleter().fit(data.ratings, *data.graphs)


@pytest.fixture(scope="module")
def unaided(data):
    return cg.MatrixCompleter().fit(data.ratings)


def test_useful_graphs_help(data, model, unaided):
    assert all(model.strengths_.values())
    assert data.rmse(model) < 0.6 * data.rmse(unaided)
    scores = model.validation_
    assert 0.3 < scores["rmse"] < scores["without_graphs"] < scores["biases_only"]


def test_useless_graphs_do_no_harm(data, unaided):
    random = np.random.default_rng(0)
    useless = [cg.Graph.from_points(random.normal(size=(size, 3))) for size in data.truth.shape]
    model = cg.MatrixCompleter().fit(data.ratings, *useless)
    assert data.rmse(model) < 1.01 * data.rmse(unaided)


def test_graphs_are_built_from_features_in_any_unit(data, unaided):
    random = np.random.default_rng(0)
    rows = np.column_stack([data.groups[0] * 1e-3, random.normal(0, 1e3, 120)])
    rows[0, 1] = np.nan
    columns = np.eye(4)[data.groups[1]].repeat(10, axis=1)
    model = quick().fit(data.ratings, row_features=rows, column_features=columns)
    assert set(model.strengths_) == {"row_features", "column_features"}
    assert data.rmse(model) < 0.7 * data.rmse(unaided)


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize(("known", "validation"), [(0.15, 0.1), (0.9, 0.1), (0.5, 0)])
def test_no_ratings_but_neighbours(communities, side, known, validation):
    data = communities(known, noise=0.05)
    kept = data.ratings[side] >= 4
    ratings = [part[kept] for part in data.ratings]
    model = quick(validation=validation).fit(ratings, *data.graphs)
    errors = (everything(model) - data.truth).take(range(4), axis=side)
    assert np.sqrt(np.mean(errors**2)) < 0.25 * data.truth.std(axis=side).mean()


def test_neighbours_serve_a_newcomer_even_where_validation_sees_no_gain(data, monkeypatch):
    monkeypatch.setattr("crispgraph.completion.sampling.strengths.STRENGTHS", ())
    kept = data.ratings[0] >= 4
    ratings = [part[kept] for part in data.ratings]
    helped, alone = quick().fit(ratings, data.graphs[0]), quick(strength=0)
    alone.fit(ratings, data.graphs[0])
    assert helped.strengths_ == {"row_graph": 0}
    errors = [abs(everything(model) - data.truth)[:4].mean() for model in (helped, alone)]
    assert errors[0] < 0.7 * errors[1]


def test_noiseless_measurements_are_recovered_beyond_the_range_seen():
    random = np.random.default_rng(0)
    truth = 1e6 + random.normal(size=(60, 2)) @ random.normal(size=(2, 50))
    known = (random.random(truth.shape) < 0.5) & (truth < truth.max() - 1)
    model = cg.MatrixCompleter(validation=0).fit(np.where(known, truth, np.nan))
    np.testing.assert_allclose(everything(model), truth, atol=0.03, rtol=0)


def test_a_zero_is_a_rating_and_every_form_gives_the_same_model():
    random = np.random.default_rng(0)
    truth = np.tile([0.0, 5.0], (30, 10))
    known = random.random(truth.shape) < 0.5
    rows, columns, values = *known.nonzero(), truth[known]
    expected = everything(quick().fit((rows, columns, values)))
    np.testing.assert_allclose(expected, truth, atol=0.1)
    assert expected.min() >= 0 and expected.max() <= 5
    twice = np.tile(rows, 2), np.tile(columns, 2)
    for form in (
        sparse.csc_matrix((values, (rows, columns))),
        sparse.coo_array((np.append(values - 1, values + 1), twice)),
        np.where(known, truth, np.nan),
        np.ma.array(truth, mask=~known),
        [rows[::-1].astype(float), list(columns[::-1]), pandas.Series(values[::-1])],
    ):
        np.testing.assert_array_equal(everything(quick().fit(form)), expected)


def test_ids_are_text_and_graphs_are_joined_by_them(data):
    rows, columns, values = data.ratings
    names = np.array([f"{row:03}" for row in range(120)])
    order = np.random.default_rng(0).permutation(120)
    shuffled = data.graphs[0].adjacency[order][:, order]
    relabelled = networkx.relabel_nodes(networkx.Graph(shuffled), dict(enumerate(names[order])))
    expected = everything(quick(validation=0).fit(data.ratings, data.graphs[0]))
    for graph in ((names[order], shuffled), relabelled):
        model = quick(validation=0).fit((names[rows], columns, values), graph)
        np.testing.assert_allclose(everything(model), expected, atol=1e-3)
    assert model.predict("007", 3) == model.predict("007", "3") != model.predict("7", 3)
    assert model.predict("7", 3) == model.predict("nobody", 3)
    assert model.predict(110, 3) == model.predict("110", 3)


def test_a_stranger_gets_about_the_average(data, model):
    strangers = model.predict(1000, np.arange(90))
    assert abs(strangers - data.truth.mean(axis=0)).mean() < 0.25
    assert model.predict(-1, 10**12) == pytest.approx(data.truth.mean(), abs=0.3)
    assert model.predict([], []).shape == (0,)


def test_recommendations_by_rating_are_the_best_unrated(data, model, monkeypatch):
    monkeypatch.setattr("crispgraph.completion.ranking.ranker._BLOCK_SCORES", 500)
    scores = everything(model)
    scores[data.ratings[:2]] = -np.inf
    for row, ranking in enumerate(model.recommend(model.rows_, 5, by="rating")):
        columns, ratings = zip(*ranking, strict=True)
        np.testing.assert_allclose(ratings, np.sort(scores[row])[:-6:-1], atol=1e-5)
        np.testing.assert_array_equal(ratings, scores[row, columns])
    assert {c for c, _ in model.recommend(3, 1000)} == set(np.flatnonzero(scores[3] > -np.inf))
    assert len(model.recommend("stranger", 1000)) == 90


@given(
    st.lists(
        st.tuples(st.text(max_size=2), st.integers(-3, 3), st.integers(-5, 5)),
        min_size=1,
        max_size=12,
    ),
    st.integers(0, 3),
    st.integers(1, 12),
)
def test_any_few_ratings_give_a_model_within_their_range(tmp_path_factory, triples, rank, sweeps):
    rows, columns, values = zip(*triples, strict=True)
    model = cg.MatrixCompleter(rank, sweeps).fit((rows, columns, values))
    found = everything(model)
    assert min(values) <= found.min() and found.max() <= max(values)
    listed = [column for column, _ in model.recommend(rows[0])]
    assert sorted(listed) == sorted({*columns} - {c for r, c, _ in triples if r == rows[0]})
    model.save(path := tmp_path_factory.mktemp("few") / "model.safetensors")
    np.testing.assert_array_equal(everything(cg.load(path)), found)


def test_a_saved_model_is_the_same_and_opens_with_numpy_alone(model, tmp_path):
    model.save(path := tmp_path / "model.safetensors")
    opened = cg.load(path)
    assert opened.recommend([0, 5]) == model.recommend([0, 5])
    assert opened.recommend_from([3, 4], [5, 1]) == model.recommend_from([3, 4], [5, 1])
    assert (opened.strengths_, opened.validation_) == (model.strengths_, model.validation_)
    assert opened.parameters_ == model.get_params()
    program = (
        "import sys, crispgraph as cg; m = cg.load(sys.argv[1]);"
        "m.recommend(0), m.recommend_from([1, 2]);"
        "assert not {'torch', 'sklearn', 'scipy', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, path], check=True)


@pytest.mark.parametrize(
    "name",
    ["rated", "counts", "row.ids", "column.table", "ranking.axes", "newcomers.links.counts"],
)
def test_a_damaged_model_is_refused(model, tmp_path, name):
    model.save(path := tmp_path / "model.safetensors")
    file = ModelFile.read(path)
    replace(file, arrays=file.arrays | {name: file.arrays[name][1:]}).write(path)
    with pytest.raises(cg.InputError, match="damaged"):
        cg.load(path)


def test_named_ratings_are_held_out_with_their_repeats(data):
    rows, columns, values = (np.append(part, part[:50]) for part in data.ratings)
    values[:200] += 10
    model = quick().fit((rows, columns, values), validation=range(200))
    assert (model.validation_["ratings"], model.validation_["held_out"]) == (200, "named")
    assert model.validation_score_ == -model.validation_["rmse"] < -8


def test_the_score_is_minus_the_rmse_or_for_clicks_the_ndcg(data, model):
    test = np.arange(90), np.arange(90), np.full(90, 3.0)
    assert model.score(test) == -model.evaluate(test)["rmse"]
    clicks = quick().fit(data.ratings[:2])
    assert clicks.score(test[:2]) == clicks.evaluate(test[:2])["ndcg"]
    assert clicks.validation_score_ == clicks.validation_["ndcg"]
    with pytest.raises(cg.InputError, match="nothing to score"):
        model.score(data.ratings)


def test_seeds_settings_and_progress(data):
    steps = []
    first = quick().fit(data.ratings, *data.graphs, progress=lambda *step: steps.append(step))
    assert steps == sorted(steps) and steps[-1][0] == steps[-1][1]
    again, other = clone(first), clone(first).set_params(random_state=1)
    assert (everything(again.fit(data.ratings, *data.graphs)) == everything(first)).all()
    assert (everything(other.fit(data.ratings, *data.graphs)) != everything(first)).any()


PAIR = ([0, 1], [0, 1], [1, 2])


@pytest.mark.parametrize(
    ("ratings", "sides", "message"),
    [
        (([0, 1], [0, 1], [1, np.nan]), {}, "row 1 and column 1 is nan"),
        (([0, 1], [0, 1], [1, "good"]), {}, "not a number"),
        (([0, 1], [0], [1, 2]), {}, "one length"),
        (([], [], []), {}, "no ratings"),
        ((["a", np.nan], [0, 1], [1, 2]), {}, "nan is not an id"),
        (([0.5, 1], [0, 1], [1, 2]), {}, "0.5 is not an id"),
        (np.ones((3, 3)), {}, "NaN where"),
        (PAIR, {"times": [1]}, "one time for each"),
        (PAIR, {"times": [1, np.nan]}, "none missing"),
        (PAIR, {"times": ["noon", "dusk"]}, "not a number or a date"),
        (PAIR, {"row_graph": np.ones((1, 1))}, "describes rows 0 to 0"),
        (sparse.eye_array(2), {"column_graph": np.ones((3, 3))}, "have columns 0 to 1"),
        ((["a", "b"], *PAIR[1:]), {"row_graph": np.ones((2, 2))}, "has no names"),
        (PAIR, {"row_graph": (["x", "y"], np.ones((2, 2)))}, "none is among"),
        (PAIR, {"row_graph": ([0, 0], np.ones((2, 2)))}, "id 0 twice"),
        (PAIR, {"row_graph": ([0], np.ones((2, 2)))}, "2 nodes and 1 ids"),
        (PAIR, {"row_graph": -np.ones((2, 2))}, "row_graph: .* weight -1"),
        (PAIR, {"row_features": [["m"], ["f"]]}, "features are numbers"),
    ],
)
def test_mistakes_in_the_data(ratings, sides, message):
    with pytest.raises(cg.InputError, match=message):
        cg.MatrixCompleter().fit(ratings, **sides)


@pytest.mark.parametrize(
    "setting", [{"rank": -1}, {"rank": 10**7}, {"sweeps": 0}, {"strength": -1}, {"validation": 1}]
)
def test_mistakes_in_the_settings(setting):
    with pytest.raises(cg.InputError, match=f"(?i){next(iter(setting))}"):
        cg.MatrixCompleter(**setting).fit(PAIR)


def test_mistakes_in_use(model):
    with pytest.raises(cg.InputError, match="one column for each row"):
        model.predict([0, 1], [0, 1, 2])
    with pytest.raises(cg.InputError, match="not by 'stars'"):
        model.recommend(0, by="stars")
    with pytest.raises(cg.InputError, match="knows none of these"):
        model.recommend_from(["Alien"])
    with pytest.raises(cg.InputError, match="one finite rating for each"):
        model.recommend_from([1, 2], [5])
