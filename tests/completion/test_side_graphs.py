import numpy as np
import pytest
from numpy.testing import assert_array_equal

import crispgraph as cg
from crispgraph.completion import Objective, solve_convex, solve_factored
from crispgraph.formats.ratings.sides import read_side_features

RATINGS = [0, 0, 1, 2, 3], [0, 1, 0, 1, 1], [5.0, 1, 4, 2, 5]
PATH = cg.Graph.from_edges([(0, 1), (1, 2), (2, 3)])


def predictions(**sides):
    model = cg.MatrixCompleter(rank=1, sweeps=5).fit(RATINGS, **sides)
    assert model.rows_.tolist() == [0, 1, 2, 3]
    return model.predict(np.arange(4)[:, None], [0, 1])


def test_what_was_read_from_files_is_joined_by_id(tmp_path):
    (tmp_path / "edges.csv").write_text("2,1\n0,1\n3,2\n")
    graph = cg.read_graph(tmp_path).graph
    assert_array_equal(predictions(row_graph=graph), predictions(row_graph=PATH))
    matrix = np.arange(8.0).reshape(4, 2)
    assert Objective(RATINGS, graph, fidelity=1)(matrix) == Objective(RATINGS, PATH, fidelity=1)(
        matrix
    )
    (tmp_path / "features.csv").write_text("id,age\n2,20\n0,70\n3,25\n1,60\n")
    features = cg.read_graph(tmp_path).features
    expected = predictions(row_features=([2, 0, 3, 1], np.asarray(features)))
    assert_array_equal(predictions(row_features=features), expected)


def test_positions_serve_only_where_they_cannot_be_ids():
    named = cg.Graph(PATH.adjacency, "abcd")
    assert_array_equal(predictions(row_graph=named), predictions(row_graph=PATH))
    with pytest.raises(cg.InputError, match="by id or by position"):
        predictions(row_graph=cg.Graph(PATH.adjacency, [1, 2, 3, 4]))


def test_a_total_is_no_item(tmp_path):
    (tmp_path / "films.csv").write_text("id,minutes\na,90\nb,100\nTotal,190\n")
    assert read_side_features(tmp_path / "films.csv", {"a", "b"}, [])[0] == ["a", "b"]


@pytest.mark.parametrize("setting", [{"tolerance": -1}, {"tolerance": np.nan}, {"iterations": 0}])
def test_solvers_refuse_settings_out_of_range(setting):
    objective = Objective(RATINGS, fidelity=1)
    for solve in (solve_convex, lambda objective, **own: solve_factored(objective, 1, **own)):
        with pytest.raises(cg.InputError, match=next(iter(setting))):
            solve(objective, **setting)
