"""The one report page: self-contained HTML, whose body each task fills."""

from typing import Any

import jinja2

from crispgraph.core.file_kinds import REPORT
from crispgraph.core.writing import PathLike, write_atomically


def write_page(path: PathLike, template: str, **values: Any) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("crispgraph.report.pages", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = lambda share: "–" if share is None else f"{share:.1%}"
    page = environment.get_template(template).render(**values)
    write_atomically(path, page.encode(errors="replace"), REPORT)
