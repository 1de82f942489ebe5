import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crispgraph.core.errors import InputError
from crispgraph.formats import files
from crispgraph.formats.tables import arrow
from crispgraph.formats.tables.cells import Cells
from crispgraph.formats.tables.table import read_table

VALUES = [[1, 0.5, -2.25, 300], [2, 1.5, 4.0, -0.001], [3, 2.5, 6.125, 7]]
CLEAN = "n,a,b,c\n1,0.5,-2.25,300\n2,1.5,4.0,-1e-3\n3,2.5,6.125,7\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture(autouse=True, params=["python", "arrow"])
def parser(request, monkeypatch):
    monkeypatch.setattr(arrow, "_cells_before_arrow", 10**9 if request.param == "python" else 0)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        SEMICOLONS,
        SEMICOLONS.replace(";", " "),
        SEMICOLONS.replace(";", "\t"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "   ").replace("\n", " \n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n\n,,,\n"),
        "Recorded by Ann, 3 May\n\n" + CLEAN,
        "Session 4;;;\n;;;\n" + SEMICOLONS,
        "A title of words\n" + CLEAN.replace(",", " "),
        "# made by a script\n# " + CLEAN + "# the end\n",
        CLEAN.replace("c\n", "c\n,mm,mm,mm\n"),
        SEMICOLONS.replace("-1e-3", "-1.0e-3"),
        "sep=;\n" + SEMICOLONS,
        CLEAN.replace("\n3,", "\nn,a,b,c\n3,"),
        "".join('"' + line.replace(";", '","') + '"\n' for line in SEMICOLONS.splitlines()),
    ],
)
def test_ways_of_saving_change_nothing(write, text):
    table = read_table(str(write("t.csv", text)))
    assert table.header[:4] == ("n", "a", "b", "c")
    np.testing.assert_array_equal(table.body.numbers([0, 1, 2, 3]), VALUES)


@pytest.mark.parametrize("title", ["", "My recording\n", "fps,30\n"])
def test_no_header(write, title):
    table = read_table(str(write("t.csv", title + CLEAN.partition("\n")[2])))
    assert table.header is None
    np.testing.assert_array_equal(table.body.numbers(), VALUES)


def test_words_missing_values_and_column_order(write):
    body = read_table(str(write("t.csv", 'id,a,b\n"x, y",,NA\n007,2,3\nz,4,\n'))).body
    assert body.words(0) == ["x, y", "007", "z"]
    np.testing.assert_array_equal(body.numbers([2, 1]), [[np.nan, np.nan], [3, 2], [np.nan, 4]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\n" + CLEAN.replace("4.0", "4.o"), r"line 5, column 3: '4.o' is not a number"),
        (CLEAN.replace("4.0", "inf"), r"line 3, column 3: 'inf' is infinite"),
        (CLEAN.replace(",4.0", ""), r"line 3: 3 values where the table has 4"),
        (CLEAN.replace("4.0", "4,0"), r"line 3: 5 values"),
        (CLEAN[:-9], r"line 4: 2 values"),
        (CLEAN.replace("4.0", '"4'), r"line 3: a quotation mark"),
        ("1,2,x,4\n1,2,3,4\n1,2,3,5\n", r"line 1, column 3"),
        ("a\tb\n1,234\t0.5\n12\t0.25\n", "thousands separator"),
        ("a;b\n1,234;1\n12;2\n", "thousands separator"),
        ("a,b,c\n1,2,3,4\n5,6,7,8\n", "4 values under a header of 3"),
        ("a,b,c\n", "no rows"),
        ("\n\n", "no rows"),
        ("", "is empty"),
    ],
)
def test_faults_are_placed(write, text, message):
    with pytest.raises(InputError, match=rf"t\.csv.*{message}"):
        read_table(str(write("t.csv", text))).body.numbers()


def test_other_encodings_are_named(tmp_path):
    (tmp_path / "t.csv").write_text(CLEAN, encoding="utf-16")
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read_table(str(tmp_path / "t.csv"))


def test_limits(write, monkeypatch):
    with pytest.raises(InputError, match="limit is 20,000"):
        read_table(str(write("t.csv", "0.5," * 20_001)))
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)
    with pytest.raises(InputError, match="GB a file"):
        read_table(str(write("t.csv", CLEAN)))


def test_parquet_is_read_like_text(tmp_path):
    frame = pd.DataFrame({"a": [1.5, None], "b": [1, 2], "c": pd.Categorical(["x", None])})
    frame.to_parquet(tmp_path / "t.parquet")
    table = read_table(str(tmp_path / "t.parquet"))
    assert (table.header, table.body.words(2)) == (("a", "b", "c"), ["x", ""])
    np.testing.assert_array_equal(table.body.numbers([1, 0]), [[1, 1.5], [2, np.nan]])


@given(
    st.lists(st.lists(st.floats(allow_infinity=False), min_size=3, max_size=3), min_size=1),
    st.sampled_from(",;\t "),
)
def test_numbers_survive_exactly(rows, separator):
    text = "\n".join(separator.join(map(repr, row)) for row in rows)
    np.testing.assert_array_equal(Cells("t", text, separator).numbers(), rows)


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_coded_columns_hold_the_same_words(tmp_path, name):
    columns = {
        "x": [0.5, 1.5, 2.5, 0.5],
        "word": ["é ", None, "é", "b"],
        "nothing": [None] * 4,
        "category": pd.Categorical(["u", "v", "u", "u"]),
        "count": [3, 1, 3, 2],
    }
    save = pd.DataFrame.to_csv if name == "t.csv" else pd.DataFrame.to_parquet
    save(pd.DataFrame(columns), tmp_path / name, index=False)
    body = read_table(str(tmp_path / name)).body
    for column in range(len(columns)):
        assert body.coded(column).words() == body.words(column)
        assert body.coded(column).names == list(dict.fromkeys(body.words(column)))


@pytest.mark.parametrize("separator", ",;\t")
def test_bars_within_cells_do_not_separate_them(tmp_path, separator):
    rows = ["id,genres,year", "1,Drama|War|Comedy|Crime,1990", "2,Drama|War|Noir|Crime,1991"]
    (tmp_path / "films.csv").write_text("\n".join(rows).replace(",", separator))
    assert list(read_table(str(tmp_path / "films.csv")).header) == ["id", "genres", "year"]


def test_a_workbook_is_named_for_what_it_is(tmp_path):
    (tmp_path / "Book.ODS").write_bytes(b"PK\x03\x04\x14\x00\xb5\xff")
    with pytest.raises(InputError, match="Save its sheet as CSV"):
        read_table(str(tmp_path / "Book.ODS"))
