import csv
import json
from pathlib import Path

import numpy as np
import pytest

import crispgraph as cg

TRAIN = ("complete", "train", "train.csv", "-o", "model.safetensors", "--sweeps", 60)


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    """Even users like even films, and odd users odd ones. The user "new" has only friends."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    films = ["=1+1", *(f"film {number}" for number in range(1, 20))]
    rows = [f"{u:03},{films[f]},{5 * ((u + f + 1) % 2)}" for u in range(40) for f in range(20)]
    rows = random.permutation(rows).tolist()
    friends = [f"{u:03},{(u + step) % 40:03}" for u in range(40) for step in (2, 4)]
    for name, lines in {
        "train.csv": ["user,item,rating", *rows[:400], rows[0]],
        "test.csv": ["user,item,rating", *rows[400:]],
        "friends.csv": ["source,target", *friends, "new,000", "new,002"],
        "films.csv": ["item,genre", *(f"{film},{'ab'[f % 2]}" for f, film in enumerate(films))],
    }.items():
        Path(name).write_text("\n".join(lines))


def test_train_evaluate_predict_recommend(crispgraph):
    sides = "--user-graph", "friends.csv", "--item-features", "films.csv"
    trained = crispgraph(*TRAIN, *sides, "--test", "test.csv", "--json")
    result = json.loads(trained.out)
    assert (result["users"], result["items"], result["ratings"]) == (41, 20, 400)
    assert set(result["strengths"]) == {"user_graph", "item_features"}
    assert "1 rows repeat" in trained.err and "such as 'new'" in trained.err

    scores = json.loads(crispgraph("complete", "evaluate", TRAIN[4], "test.csv", "--json").out)
    test, model = cg.read_ratings("test.csv"), cg.load(TRAIN[4])
    errors = model.predict(test.rows, test.columns) - test.values
    assert scores == result["test"] and scores["trained_on"] == 0
    assert scores["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2))) and scores["rmse"] < 0.2
    assert "401 of these pairs" in crispgraph("complete", "evaluate", TRAIN[4], "train.csv").out

    taught = Path("train.csv").read_text().splitlines()[1:8]
    Path("mixed.csv").write_text("\n".join([Path("test.csv").read_text(), *taught]))
    mixed = json.loads(crispgraph("complete", "evaluate", TRAIN[4], "mixed.csv", "--json").out)
    assert mixed == model.evaluate(cg.read_ratings("mixed.csv")) == scores | {"trained_on": 7}
    assert "Left out 7 " in crispgraph("complete", "evaluate", TRAIN[4], "mixed.csv").out
    assert model.evaluate(cg.read_ratings("train.csv"))["rmse"] is None

    Path("pairs.csv").write_text("new,film 2\n007,film 2\n7,film 2\n")
    predicted = crispgraph("complete", "predict", TRAIN[4], "pairs.csv")
    ratings = [float(line.split("\t")[2]) for line in predicted.out.splitlines()]
    assert ratings == pytest.approx([5, 0, 2.5], abs=0.9) and "such as '7'" in predicted.err

    best = json.loads(crispgraph("complete", "recommend", TRAIN[4], "007", "-n", 3, "--json").out)
    assert [(row["item"], row["rating"]) for row in best] == model.recommend("007", 3)

    best = crispgraph("complete", "recommend", TRAIN[4], "007", "--by-rating", "--json").out
    assert [(r["item"], r["rating"]) for r in json.loads(best)] == model.recommend(
        "007", by="rating"
    )

    assert not crispgraph("complete", "recommend", TRAIN[4], "-n", 99, "-o", "all.csv").out
    with Path("all.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 41 * 20 - 400 and "'=1+1" in {row["item"] for row in rows}


def test_the_summary_names_the_baselines(crispgraph):
    out = crispgraph(*TRAIN, "--user-graph", "friends.csv").out
    assert all(words in out for words in ("without graphs", "biases alone", "friends.csv: "))
    assert "nDCG@10" in out and "most popular" in out


def test_clicks_in_three_spellings_give_one_model(crispgraph):
    random = np.random.default_rng(0)
    ratings = cg.read_ratings("train.csv")
    pairs = [f"{user},{item}" for user, item, value in zip(*ratings, strict=True) if value]
    lists = set()
    for header, ends in {
        "": [""] * len(pairs),
        ",rating": [",1"] * len(pairs),
        ",timestamp": [f",{time}" for time in random.integers(10**9, 2 * 10**9, len(pairs))],
    }.items():
        rows = map("".join, zip(pairs, ends, strict=True))
        Path("train.csv").write_text("\n".join([f"user,item{header}", *rows]))
        trained = crispgraph(*TRAIN, "--user-graph", "friends.csv")
        assert "counts as a click" in trained.err and "RMSE" not in trained.out
        assert ("latest" in trained.out) == (header == ",timestamp")
        lists.add(crispgraph("complete", "recommend", TRAIN[4]).out)
    assert len(lists) == 1

    def films(*words):
        out = crispgraph("complete", "recommend", TRAIN[4], "-n", 3, "--json", *words).out
        return {int(row["item"].replace("=1+1", "film 0")[5:]) % 2 for row in json.loads(out)}

    assert films("--liked", "film 1", "--liked", "film 3", "--liked", "film 5") == {1}
    assert films("new") == films("--liked", "film 2", "--liked", "film 4") == {0}
    recommend = "complete", "recommend", TRAIN[4]
    assert "from clicks" in crispgraph(*recommend, "--by-rating", status=2).err
    assert "new user" in crispgraph(*recommend, "001", "--liked", "film 1", status=2).err


def test_mistakes_lose_nothing(crispgraph):
    before = Path("train.csv").read_text()
    assert "would be overwritten" in crispgraph(*TRAIN[:4], "train.csv", status=2).err
    assert "none is among" in crispgraph(*TRAIN, "--item-graph", "friends.csv", status=2).err
    assert "absent.csv" in crispgraph(*TRAIN, "--test", "absent.csv", status=2).err
    other = Path(__file__).parents[1] / "stored" / "format-1" / "nodes.safetensors"
    assert "crispgraph graph" in crispgraph("complete", "recommend", other, status=2).err
    assert Path("train.csv").read_text() == before and not Path(TRAIN[4]).exists()
