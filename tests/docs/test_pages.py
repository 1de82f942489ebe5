"""Links lead somewhere, the reference is complete, and the papers' table names real code."""

import inspect
import re

import pytest

import crispgraph as cg
from tests.cli.walking import COMMANDS, flags_of
from tests.docs.pages import PAGES, ROOT, prose_of, text_of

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


@pytest.mark.parametrize("name", COMMANDS)
def test_the_reference_has_each_command_with_exactly_its_options(name):
    (options,) = re.findall(rf"^\| `{name} [A-Z\[].*\|(.*)\|$", REFERENCE, re.MULTILINE)
    if "reading" in options:
        options += REFERENCE.partition("### Reading recordings")[2].partition("## Python")[0]
    listed = set(re.findall(r"`(--?[a-z][a-z-]*)", options))
    assert listed - {"--json"} == flags_of(COMMANDS[name]) - {"--json", "--output"}


@pytest.mark.parametrize("module", [cg, cg.nn, cg.completion], ids=lambda module: module.__name__)
def test_the_reference_has_each_public_name(module):
    assert [name for name in module.__all__ if not re.search(rf"`(cg\.)?{name}\b", REFERENCE)] == []


@pytest.mark.parametrize(
    "name",
    [
        "SkeletonClassifier",
        "NodeClassifier",
        "GraphClassifier",
        "ShapeMatcher",
        "ShapeSegmenter",
        "MatrixCompleter",
    ],
)
def test_the_reference_has_each_estimators_settings(name):
    assert f"`{name}({', '.join(inspect.signature(getattr(cg, name)).parameters)})`" in REFERENCE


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
