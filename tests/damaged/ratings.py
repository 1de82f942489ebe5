"""Small good ratings, with side graphs and features."""

import numpy as np

import crispgraph as cg
from crispgraph.formats.ratings.sides import read_side_features, read_side_graph
from tests.damaged.sample import single


def _read_ratings(path):
    assert np.isfinite(cg.read_ratings(path).values).all()


def _read_features(path):
    assert not np.isinf(read_side_features(path, {"1", "2"}, [])[1]).any()


def samples():
    ratings = {
        "ratings.csv": "user,item,rating\nann,10,4.5\nbob,10,0\nann,11,3\n",
        "u.data": "1\t10\t4\t881250949\n2\t10\t3\t891717742\n1\t11\t1\t878887116\n",
        "clicks.csv": "user,item,date\nann,10,2024-01-31\nbob,10,2024-02-01\n",
        "ratings.dat": "1::10::5::978300760\n2::10::3::978302109\n",
    }
    features = {
        "users.csv": "id,age,town\n1,24,Oslo\n2,53,Lima\n3,31,Oslo\n",
        "u.user": "1|24|M|writer|85711\n2|53|F|other|94043\n3|31|F|writer|32067\n",
        "movies.dat": "1::One (1995)::Comedy|Drama\n2::Two (1996)::Drama\n",
    }
    edges = "source,target,weight\n1,2,0.5\n2,3,1\n"
    return {
        **{name: single(name, text, _read_ratings) for name, text in ratings.items()},
        **{name: single(name, text, _read_features) for name, text in features.items()},
        "edges": single("edges.csv", edges, read_side_graph, {"1", "2"}, []),
    }
