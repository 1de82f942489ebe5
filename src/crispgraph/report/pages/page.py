"""The one report page: self-contained HTML, whose body each task fills."""

from typing import Any

import jinja2
from markupsafe import Markup

from crispgraph.core.file_kinds import REPORT
from crispgraph.core.writing import PathLike, write_atomically
from crispgraph.report import palette
from crispgraph.report.names import RIGHT_TO_LEFT


def write_page(path: PathLike, template: str, **values: Any) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # which takes longer than it saves, for a page that is filled once
    )
    environment.filters |= {"percent": _percent, "name": _name, "in_order": _in_order}
    page = environment.get_template(template).render(palette=palette, **values)
    write_atomically(path, page.encode(errors="replace"), REPORT)


def _percent(share: float | None, decimals: int = 1) -> str:
    return "–" if share is None else f"{share:.{decimals}%}"


def _name(name: object) -> Markup:
    """A class or subject, in its own direction, which does not spread to what stands beside it."""
    return Markup("<bdi>{}</bdi>").format(name)


def _in_order(text: str) -> Markup:
    """A path or heading, whose parts stand from left to right whatever their script."""
    return Markup(
        RIGHT_TO_LEFT.sub(lambda phrase: f"<bdi>{phrase[0]}</bdi>", str(Markup.escape(text)))
    )
