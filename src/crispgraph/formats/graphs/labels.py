"""A column of nodes' labels, and which of them are unknown."""

from collections.abc import Collection, Iterable

from crispgraph.formats.files import read_text, split_name
from crispgraph.formats.tables.columns import words_in
from crispgraph.formats.tables.numbers import MISSING, to_number
from crispgraph.formats.tables.table import Table

# "None" and "Na" may well be classes.
_UNLABELLED = MISSING - {"none", "na"}
_REGIONS = {"EU", "SA", "AS", "AF", "OC", "AN", "APAC", "EMEA", "LATAM", "MEA", "MENA", "ANZ"}


def labels_in(table: Table, column: int, notes: list[str]) -> list[str | None]:
    """With None for the unknown."""
    found = words_in(table, column)
    words, unknown = found.words(), {w for w in found.names if w.casefold() in _UNLABELLED}
    if "NA" in found.names:
        # The first word may be a header that only the ids will give away.
        others = set(words if table.header else words[1:]) - unknown - {"NA", "-1"}
        is_class = _is_na_a_class(table.source, others, bool(unknown) or "-1" in found.names)
        if is_class is None:
            raise table.error(
                words.index("NA"),
                f"NA could be a class, like {min(others)}, or mean unknown. For a class, rename "
                'it or write "NA" in quotes; for unknown, leave those cells empty.',
            )
        unknown |= set() if is_class else {"NA"}
        notes.append(
            f"{table.source}: the label NA is a class. Leave its cells empty if it means unknown."
            if is_class
            else f"{table.source}: the label NA means unknown. Rename it if it is a class."
        )
    if any("," in word for word in found.names) and None not in map(to_number, words):
        table.body.numbers([column])  # refuses 1,234 where that could be a thousand or one
    return [None if word in unknown else word for word in words]


def has_fractions_or_negatives(labels: Iterable[str | None]) -> bool:
    """Whether there are such numbers besides −1, which among counts and classes means unknown."""
    numbers = [to_number(label) for label in set(labels) - {"-1"} if label]
    return any(number < 0 or number % 1 > 0 for number in numbers if number is not None)


def _is_na_a_class(path: str, others: Collection[str], has_other_mark: bool) -> bool | None:
    """North America or Namibia stands among other codes. None if the file does not tell."""
    codes = [word for word in others if word.isalpha() and word.isupper()]
    regions = _REGIONS.intersection(codes)
    if not regions and (2 * len(codes) <= len(others) or 2 not in map(len, codes)):
        return False
    if split_name(path)[1] == ".parquet" or '"NA"' in (text := read_text(path)):
        return True
    # R puts quotes round every word but its missing value.
    if f'"{min(codes)}"' in text:
        return False
    return True if has_other_mark or 2 * len(regions) > len(others) else None
