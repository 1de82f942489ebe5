"""Links lead somewhere, the reference is complete, and the pages name real options and code."""

import re

import pytest

import crispgraph as cg
from tests.cli.walking import COMMANDS, flags_of
from tests.docs.pages import GUIDES, PAGES, ROOT, prose_of, text_of

REFERENCE = text_of("docs/reference.md")


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors_resolve(page):
    broken = []
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"\s]+)', prose_of(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    assert not broken


def test_the_readme_leads_to_every_page():
    readme = text_of("README.md")
    linked = {ROOT / name for name in re.findall(r"\]\(([^)#]+)", readme)}
    assert set(ROOT.glob("docs/*.md")) <= linked


def test_the_reference_has_each_command():
    assert [name for name in COMMANDS if not re.search(rf"`{name}[ `]", REFERENCE)] == []


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.name)
def test_each_option_in_the_text_exists(page):
    spans = re.findall(r"`(?!pip )([^`]+)`", prose_of(page))
    named = set(re.findall(r"--[a-z][a-z-]*", " ".join(spans)))
    assert named <= {"--help", "--version"}.union(*map(flags_of, COMMANDS.values()))


@pytest.mark.parametrize("module", [cg, cg.nn, cg.completion], ids=lambda module: module.__name__)
def test_the_reference_has_each_public_name(module):
    assert [name for name in module.__all__ if not re.search(rf"`(cg\.)?{name}\b", REFERENCE)] == []


def test_the_architecture_names_paths_that_exist():
    package = ROOT / "src" / "crispgraph"
    paths = re.findall(r"`([\w/]+(?:/|\.py|\.html))`", prose_of("docs/architecture.md"))
    assert len(paths) > 40
    found = [f"/{path.relative_to(ROOT).as_posix()}/" for path in package.rglob("*")]
    missing = [path for path in paths if not any(f"/{path}" in one for one in found)]
    assert [path for path in missing if not (ROOT / path).exists()] == []


def test_each_method_names_code_and_tests_that_exist():
    rows = re.findall(r"^\|.*\| (`.*`) \| (`.*`) \|$", text_of("docs/methods.md"), re.MULTILINE)
    assert len(rows) > 50
    missing = []
    for row in rows:
        for folder, cell in zip(("src/crispgraph", "tests"), row, strict=True):
            for place in re.findall(r"`(.+?)`", cell):
                file, _, name = place.partition("::")
                path = ROOT / folder / file
                if not path.is_file() or (
                    name and not re.search(rf"(def|class) {name}\b", text_of(path))
                ):
                    missing.append(place)
    assert not missing
