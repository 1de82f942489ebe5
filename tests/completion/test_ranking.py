"""`recommend`, on data where each signal in turn is the only one that knows the answer."""

import numpy as np
import pytest

import crispgraph as cg

USERS, ITEMS, GROUPS = 240, 120, 6


def fitted(ratings, *graphs, **extras):
    return cg.MatrixCompleter(rank=3, sweeps=20).fit(ratings, *graphs, **extras)


def items_of(listing):
    return np.array([item for item, _ in listing])


def chosen(logits, each, seed=0):
    """Each user's draws without replacement."""
    keys = logits + np.random.default_rng(seed).gumbel(size=(USERS, ITEMS))
    return np.arange(USERS).repeat(each), (-keys).argsort()[:, :each].ravel()


def in_groups(each):
    return chosen(5.0 * (np.arange(USERS)[:, None] % GROUPS == np.arange(ITEMS) % GROUPS), each)


def group_graph(size):
    steps = (GROUPS, 2 * GROUPS, 3 * GROUPS)
    return cg.Graph.from_edges([(n, (n + step) % size) for n in range(size) for step in steps])


def share_in_group(model, users, n=5):
    lists = np.array([items_of(listing) for listing in model.recommend(users, n)])
    return np.mean(lists % GROUPS == np.asarray(users)[:, None] % GROUPS)


@pytest.fixture(scope="module")
def model():
    return fitted(in_groups(8))


def test_clicks_are_ranked_by_taste(model):
    assert share_in_group(model, model.rows_) > 0.95
    assert model.validation_["ndcg"] > 5 * model.validation_["popular_ndcg"]
    assert sum(model.signals_.values()) == pytest.approx(1)
    rows, columns = in_groups(8)
    same = fitted((rows[::-1], columns[::-1], np.full(len(rows), 0.1)))
    assert same.recommend([0, 1]) == model.recommend([0, 1])


def test_a_long_list_has_every_unrated_item_and_starts_with_the_short_one(model):
    listed = items_of(model.recommend(0, 1000))
    assert sorted([*listed, *in_groups(8)[1][:8]]) == list(range(ITEMS))
    assert listed[:10].tolist() == items_of(model.recommend(0)).tolist()


def test_a_new_user_gets_their_group(model):
    listed = items_of(model.recommend_from([2, 8, 14, "unknown"]))
    assert (listed % GROUPS == 2).all() and not {2, 8, 14} & set(listed)


def test_without_taste_the_lists_are_the_most_popular():
    rows, columns = chosen(-np.log(np.arange(ITEMS) + 2), 8)
    counts, model = np.bincount(columns), fitted((rows, columns))
    for user in (0, "stranger"):
        unrated = np.delete(counts, columns[rows == user])
        assert counts[items_of(model.recommend(user))].tolist() == sorted(unrated)[:-11:-1]


def test_what_is_often_chosen_and_disliked_comes_after_what_is_liked():
    rows, columns = chosen(np.repeat([3, 2, 0], [10, 10, 100]), 10)
    values = np.select([columns < 10, columns < 20], [1, 4], 3) + 2 * (columns == 119)
    model = fitted((rows, columns, values))
    listed = items_of(model.recommend("stranger", 5) + model.recommend(0, 5))
    assert ((listed >= 10) & (listed < 20)).all()
    assert model.recommend(0, 1, by="rating")[0][0] == 119


def test_a_new_users_ratings_are_predicted_from_those_they_give(communities):
    data = communities(known=0.5)
    listing = fitted(data.ratings).recommend_from(range(40), data.truth[1, :40], n=50)
    items, ratings = map(list, zip(*listing, strict=True))
    assert np.abs(ratings - data.truth[1, items]).mean() < 0.2 * data.truth[1].std()
    assert data.truth[1, items[0]] == data.truth[1].max()


@pytest.mark.parametrize("side", ["row", "column"])
def test_a_graph_helps_sparse_clicks_and_serves_ids_with_none(side):
    rows, columns = in_groups(2)
    kept = rows >= GROUPS if side == "row" else columns >= GROUPS
    clicks, users = (rows[kept], columns[kept]), np.arange(USERS)
    helped = fitted(clicks, **{f"{side}_graph": group_graph(USERS if side == "row" else ITEMS)})
    assert share_in_group(helped, users) > share_in_group(fitted(clicks), users) + 0.05
    if side == "row":
        assert share_in_group(helped, users[:GROUPS]) > 0.8
    else:
        assert 0 in items_of(helped.recommend_from([6, 12, 18]))


def test_times_tell_what_comes_next():
    random = np.random.default_rng(0)
    rows, steps = np.arange(USERS).repeat(12), np.tile(np.arange(12), USERS)
    starts = random.integers(ITEMS, size=USERS)
    clicks = rows, (starts[rows] + steps) % ITEMS
    model = fitted(clicks, times=np.datetime64("2024-01-01") + steps)
    future = np.arange(USERS), (starts + 12) % ITEMS
    assert model.validation_["held_out"] == "latest"
    assert model.evaluate(future)["ndcg"] > 0.9 > 0.85 > fitted(clicks).evaluate(future)["ndcg"]
    assert items_of(model.recommend_from(range(50, 62)))[0] == 62


def test_evaluate_follows_the_formulas():
    rows, columns = in_groups(12)
    values = np.random.default_rng(0).integers(1, 6, len(rows))
    is_test = np.arange(len(rows)) % 3 == 0
    model = fitted([part[~is_test] for part in (rows, columns, values)])
    test = list(zip(rows[is_test], columns[is_test], values[is_test], strict=True))
    test += [test[0], (rows[1], columns[1], 5), (900, 3, 5), (901, 4, 5), (0, 800, 5), (0, 801, 5)]
    liked = {}
    for row, column, value in test:
        if value >= values[~is_test].mean() and (row, column) != (rows[1], columns[1]):
            liked.setdefault(row, set()).add(column)
    ndcg, recall = [], []
    for row, items in liked.items():
        places = [place for place, (item, _) in enumerate(model.recommend(row)) if item in items]
        ideal = sum(1 / np.log2(place + 2) for place in range(min(10, len(items))))
        ndcg.append(sum(1 / np.log2(place + 2) for place in places) / ideal)
        recall.append(len(places) / len(items))
    scores = model.evaluate(list(zip(*test, strict=True)))
    assert (scores["users"], scores["trained_on"]) == (len(liked), 1)
    assert (scores["ndcg"], scores["recall"]) == pytest.approx((np.mean(ndcg), np.mean(recall)))
    assert model.evaluate((rows[is_test], columns[is_test]))["users"] == USERS


def test_the_popular_baseline_lists_the_most_rated_that_are_new_to_the_user():
    model = fitted(([0, 1, 2, 0, 1, 3], [7, 7, 7, 8, 8, 9]))
    scores = model.evaluate(([2, 3], [9, 7]))
    assert scores["popular_ndcg"] == pytest.approx((1 / np.log2(3) + 1) / 2)
    assert scores["popular_recall"] == 1 and scores["rmse"] is None
