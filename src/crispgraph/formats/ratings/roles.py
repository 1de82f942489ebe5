"""Which columns of a table hold the users, the items, the ratings and the times."""

from collections.abc import Sequence

from crispgraph.formats.ratings.movielens import read_movielens
from crispgraph.formats.ratings.times import are_times
from crispgraph.formats.tables.columns import filled_columns, find_roles
from crispgraph.formats.tables.numbers import to_number
from crispgraph.formats.tables.table import Table, read_table

_ID = "(id|idx|index|no|nr|number|name|key|code)?"
# Where several columns could fill a role, the earlier pattern wins.
ROLES = {
    "user": (
        "userid|uid",
        f"(user|customer|member|reviewer|reader|viewer|visitor|client|person|row){_ID}",
    ),
    "item": (
        "(item|movie|product|book)id|iid|isbn|asin|sku",
        f"(item|movie|film|product|book|song|track|artist|game|business|col|column){_ID}",
        f"title|(article|video|page|stock){_ID}",
    ),
    "rating": ("(user|item|movie|book)?ratings?", "stars?|score|overall|grade|value"),
    "time": (
        "(unix)?(event|review|rating|click|order|invoice|purchase)?(timestamp|datetime|time|date)",
        "ts|(created|rated|clicked|viewed|purchased)at",
    ),
    "other": (
        r"|id|index|unnamed\d*|indexlevel\d+|.*(time|timestamp|date)",
        f"(event|action|interaction)(type)?|(unit)?price|(session|order|invoice|transaction){_ID}",
    ),
}
REMEDY = (
    "Name the columns user, item and rating in a header. For clicks, keep only user, item and time."
)


def _is_header(cells: Sequence[str], typical: Sequence[str] | None) -> bool:
    named = find_roles(cells, ROLES).keys() - {"other"}
    if len(named) > 1 and all(to_number(cell) is None for cell in cells if cell):
        return True
    # Ids may be words and numbers alike, so where there are ratings, only they count.
    first = 2 if len(cells) > 2 else 0
    pairs = zip(cells[first:], (typical or ())[first:], strict=False)
    over = [to_number(cell) is None for cell, below in pairs if to_number(below) is not None]
    is_told = len(over) == 2 if first == 0 else bool(over)
    return is_told and all(over) and all(to_number(cell) is None for cell in cells[:2] if cell)


def open_ratings(
    path: str, roles: tuple[str, ...], notes: list[str]
) -> tuple[Table, dict[str, int]]:
    """The table, and the column of each role that it has."""
    table = read_movielens(path) or read_table(path, _is_header)
    if table.header is None:
        return table, _by_position(table, roles, notes)
    header, found = table.header, find_roles(table.header, ROLES)
    named = {column for columns in found.values() for column in columns}
    rest = [column for column in filled_columns(table) if column not in named]
    if "rating" not in found and len(rest) == len({"user", "item"} - found.keys()):
        roles = roles[:2]  # clicks
    missing = [role for role in roles if role not in found]
    spare = "rating" not in roles and "rating" not in found  # ratings of another name may follow
    if missing and not len(missing) <= len(rest) <= len(missing) + spare:
        listed = ", ".join(map(repr, header[:8])) + "…" * (len(header) > 8)
        raise table.error(0, f"none of the columns {listed} is clearly the {missing[0]}. {REMEDY}")
    columns = [found[role][0] if role in found else rest.pop(0) for role in roles]
    if len(missing) == len(roles) and "time" not in found:
        for column in columns[:2]:
            if header[column] in table.body.words(column):
                raise table.error(
                    0,
                    f"the row above starts {header[column]!r}, which is also an id, and its rating "
                    f"is not a number. Correct that rating. Or, if it is a header: {REMEDY}",
                )
    if "rating" in missing and to_number(word := table.body.row(0)[columns[2]]) is None:
        raise table.error(0, f"{word!r} is not a number, so it cannot be a rating. {REMEDY}")
    if missing or any(len(found[role]) > 1 for role in roles):
        taken = (f"{header[c]!r} for the {role}" for role, c in zip(roles, columns, strict=True))
        notes.append(f"{path}: took {', '.join(taken)}.")
    time = {"time": found["time"][0]} if "time" in found else {}
    return table, dict(zip(roles, columns, strict=True)) | time


def _by_position(table: Table, roles: tuple[str, ...], notes: list[str]) -> dict[str, int]:
    """A fourth column is taken for a time, as in MovieLens."""
    columns = filled_columns(table)
    if not 2 <= len(columns) <= 4:
        raise table.error(
            0,
            f"{len(columns)} values, where a row holds a user, an item, and perhaps a rating and "
            f"a time. {REMEDY}",
        )
    if len(columns) == 4 and table.body.rows > 2:
        firsts = [to_number(table.body.row(row)[columns[0]]) for row in (0, table.body.rows - 1)]
        last = to_number(table.body.row(0)[columns[3]])
        counts_rows = firsts in ([0, table.body.rows - 1], [1, table.body.rows])
        if counts_rows and last is not None and last < 1e7:
            raise table.error(0, f"the first column could be the user or a row number. {REMEDY}")
    if "rating" in roles and len(columns) == 3 and are_times(table, columns[2]):
        notes.append(f"{table.source}: took column {columns[2] + 1} for times, not ratings.")
        return dict(zip(("user", "item", "time"), columns, strict=True))
    return dict(zip(("user", "item", "rating", "time"), columns, strict=False))
