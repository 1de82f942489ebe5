import numpy as np
import pandas
import pytest

import crispgraph as cg
from crispgraph.formats.ratings.reading import read_pairs
from crispgraph.formats.ratings.sides import read_side_features, read_side_graph

EXPECTED = [("007", "12", 4.5), ("7", "12", 0.0), ("7", "30", 3.0)]


@pytest.fixture
def file(tmp_path):
    def write(text, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


def triples(path, notes=None):
    return list(zip(*cg.read_ratings(path, notes), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "007,12,4.5\n7,12,0\n7,30,3\n",
        "007\t12\t4.5\t881250949\n7\t12\t0\t881250950\n7\t30\t3\t881250951\n",
        "007::12::4.5::978300760\n7::12::0::978300761\n7::30::3::978300762\n",
        "userId,movieId,rating,timestamp\n007,12,4.5,1\n7,12,0,2\n7,30,3,3\n",
        "My ratings\n\nStars;Product ID;Customer\r\n4,5;12;007\r\n;;\r\n0;12;7\r\n3;30;7\r\n",
        ",user,title,item_id,rating\n0,007,A,12,4.5\n1,7,A,12.0,0\n2,7,B,30,3\n",
        "Nutzer Buch Note\n007 12 4.5\n7 12 0\n7 30 3\n",
        "plays,user,song\n4.5,007,12\n0,7,12\n3,7,30\n",
    ],
)
def test_forms_of_one_table(file, text):
    assert triples(file(text)) == EXPECTED
    assert read_pairs(file(text), []) == (["007", "7", "7"], ["12", "12", "30"])


@pytest.mark.parametrize(
    ("text", "is_timed"),
    [
        ("1,10\n2,10\n2,30\n", False),
        ("user,item\n1,10\n2,10\n2,30\n", False),
        ("Kunde;Ware\n1;10\n2;10\n2;30\n", False),
        ("item_id,price,user_id\n10,9.5,1\n10,9.5,2\n30,4,2\n", False),
        ("user,item,watch_time\n1,10,7\n2,10,5\n2,30,6\n", False),
        ("1 10 1600000007\n2 10 1600000005\n2 30 1600000006\n", True),
        ("1,10,2024-03-01\n2,10,2023-12-31\n2,30,2024-01-01\n", True),
        ("timestamp,visitorid,event,itemid\n7,1,view,10\n5,2,view,10\n6,2,cart,30\n", True),
        (
            "user,item,date\n1,10,2024-01-01T09:00Z\n2,10,2024-01-01T10:00+02:00\n"
            "2,30,2024/01/01 08:30\n",
            True,
        ),
    ],
)
def test_forms_of_one_table_of_clicks(file, text, is_timed):
    clicks = cg.read_ratings(file(text))
    assert triples(file(text)) == [("1", "10", 1), ("2", "10", 1), ("2", "30", 1)]
    assert not clicks.has_values
    assert clicks.times.argsort().tolist() == [1, 2, 0] if is_timed else clicks.times is None


def test_times_follow_their_ratings_or_are_left_out_with_a_note(file):
    notes, text = [], "user,item,rating,time\na,x,,\na,y,4,30\nb,x,2,"
    assert cg.read_ratings(file(text + "20\n")).times.tolist() == [30, 20]
    assert cg.read_ratings(file(text + "01/02/2024\n"), notes).times is None
    assert "'01/02/2024' on line 4" in notes[-1]


def test_parquet(tmp_path):
    table = pandas.DataFrame(EXPECTED, columns=["user", "item", "rating"])
    table["date"] = pandas.to_datetime([3, 1, 2], unit="D", utc=True)
    table.to_parquet(tmp_path / "r.parquet")
    assert cg.read_ratings(tmp_path / "r.parquet").times.tolist() == [259200, 86400, 172800]
    assert triples(tmp_path / "r.parquet") == EXPECTED


def test_an_empty_rating_is_left_out_with_a_note(file):
    notes = []
    assert triples(file("user,item,rating\na,x,\na,y,NA\nb,x,0\n"), notes) == [("b", "x", 0)]
    assert "2 rows with no rating, as on line 2" in notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("user,item,rating\na,x,4\nb,x,good\n", "line 3, column 3: 'good' is not a number"),
        ("a,x,good\na,y,4\nb,x,3\n", "its rating is not a number"),
        ("1,5,good\n1,6,4\n2,5,3\n", "line 1, column 3"),
        ("user,item,rating\na,x,inf\n", "infinite"),
        ("user,item,rating\na,x,4\n,x,3\n", "line 3: .*id is missing"),
        ("user,item,rating\na,x,\nb,x,\n", "rating"),
        ("user,item,rating\n", "no rows"),
        ("a,x,1,2,3\nb,y,4,5,6\n", "5 values"),
        ("user,item,verdict\na,x,like\nb,x,dislike\n", "'like' is not a number.*For clicks"),
        ("user,Alien,Brazil,Dune\nann,1,2,3\nbob,3,2,1\n", "clearly the item"),
        ("0,5,7,4\n1,5,8,3\n2,6,7,1\n", "row number"),
        ("5,7,881250949,4\n5,8,881250950,3\n", "looks like times"),
    ],
)
def test_mistakes(file, text, message):
    with pytest.raises(cg.InputError, match=f"table.csv.*{message}"):
        cg.read_ratings(file(text))


def test_edges(file):
    notes = []
    ids, graph = read_side_graph(file("b,a,1\na,b,3\nc,a,5\n"), {"a", "b"}, notes)
    assert ids == ["a", "b", "c"] and "such as 'c'" in notes[0]
    np.testing.assert_array_equal(graph.adjacency.toarray(), [[0, 2, 5], [2, 0, 0], [5, 0, 0]])
    with pytest.raises(cg.InputError, match="line 2: the weight is negative"):
        read_side_graph(file("a,b,1\nc,a,-5\n"), {"a"}, [])
    with pytest.raises(cg.InputError, match="none is among"):
        read_side_graph(file("1,2\n2,3\n"), {"a"}, [])


def test_features_are_numbers_and_categories(file):
    notes = []
    text = "name,user_id,age,plan\nAnn,1,30,Free\nBob,2,,paid\nCy,3,50,free\nCy,3,50,free\n"
    ids, features = read_side_features(file(text + "Di,4,9,paid\nEd,5,9,\n"), {"1", "2"}, notes)
    assert ids == list("12345") and "not using 'name'" in notes[-1]
    np.testing.assert_array_equal(features[:3], [[30, 1, 0], [np.nan, 0, 1], [50, 1, 0]])
    with pytest.raises(cg.InputError, match="line 3, column 2: 'old'"):
        read_side_features(file("id,age\n1,30\n2,old\n3,50\n"), {"1"}, [])
    with pytest.raises(cg.InputError, match="line 3: '1' has other values"):
        read_side_features(file("id,age\n1,30\n1,31\n"), {"1"}, [])


GENRES = "|0" * 18


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("u.user", "1|24|M|writer|85711\n2|53|M|writer|T8H1N\n", [[24, 1, 1], [53, 1, 1]]),
        ("users.dat", "1::F::1::10::48067\n2::F::56::10::70072-1\n", [[1, 1, 1], [1, 56, 1]]),
        (
            "u.item",
            f"1|Café, Le (1995)|01-Jan-1995||http://x|1{GENRES}\n2|unknown||||0{GENRES}\n",
            [[1] + [0] * 18, [0] * 19],
        ),
        ("movies.dat", '1::"É" (1995)::Drama|War\n2::Heat: II (1995)::Drama\n', [[1], [1]]),
        ("movies.csv", 'movieId,title,genres\n1,"A, The",a|b|c|d\n2,B,a|b|c|d\n', [[1] * 4] * 2),
    ],
)
def test_movielens_describes_users_and_films(file, name, text, expected):
    ids, features = read_side_features(file(text, name, "latin-1"), {"1", "2"}, [])
    assert (ids, features.tolist()) == (["1", "2"], expected)
