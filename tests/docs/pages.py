"""The manual's pages, and their blocks of code."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
# The others tell of old releases, the commands behind measurements, and the layout of the code.
NOT_GUIDES = {"CHANGELOG.md", "CONTRIBUTING.md", "architecture.md", "results.md", "speed.md"}
GUIDES = [page for page in PAGES if page.name not in NOT_GUIDES]
BLOCK = re.compile(r"^(<!-- not run: .+? -->\n)?```(\w*)\n((?s:.*?))^```$", re.MULTILINE)


class Block(NamedTuple):
    language: str
    code: str
    line: int
    runs: bool


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks_of(page):
    """A block is left out by `<!-- not run: why -->` on the line above it."""
    text = text_of(page)
    return [
        Block(found[2], found[3], text.count("\n", 0, found.start(3)), not found[1])
        for found in BLOCK.finditer(text)
    ]


def prose_of(page):
    return BLOCK.sub("", text_of(page))
