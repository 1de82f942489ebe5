"""What a column of a graph's table is for, by its name."""

import re
from collections.abc import Sequence

from crispgraph.core.names import name_key
from crispgraph.formats.tables.numbers import to_number

_ID = r"(node|vertex|paper|user|page)?(id|name)?"
_ROLES = {
    "source": rf"(source|src|from|start|head|citing){_ID}|(node|vertex|user|id)[1a]",
    "target": rf"(target|tgt|dst|dest(ination)?|to|end|tail|cited){_ID}|(node|vertex|user|id)[2b]",
    "weight": r"(edge)?weights?|strength",
    "id": rf"(?=.){_ID}",
    "label": r"(node|class)?labels?|class|category",
    "split": r"split|set|subset",
    "no feature": r"(edge|link)?(id|key|index)|unnamed\d+|.*(timestamp|date|datetime)s?|time|ts",
}


def column_for(header: Sequence[str] | None, role: str) -> int | None:
    keys = map(name_key, header or ())
    return next((i for i, key in enumerate(keys) if re.fullmatch(_ROLES[role], key)), None)


def words_over_numbers(cells: Sequence[str], typical: Sequence[str] | None) -> bool:
    pairs = zip(cells, typical or (), strict=False)
    over = [to_number(cell) is None for cell, below in pairs if to_number(below) is not None]
    return 2 * sum(over) > len(over)
