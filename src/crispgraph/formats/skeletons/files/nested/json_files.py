"""JSON, and JSON lines of a frame each."""

import json
from typing import Any

from crispgraph.core.errors import InputError
from crispgraph.formats.files import split_name
from crispgraph.formats.skeletons.files.nested.clips import read_nested
from crispgraph.formats.skeletons.files.nested.openpose import read_openpose
from crispgraph.formats.skeletons.files.raw import File, Raw


def read(file: File) -> list[Raw]:
    path, text = file.path, file.text
    if split_name(path)[1] != ".json":
        lines = enumerate(text.split("\n"), 1)
        return read_nested(file, [_parsed(path, line, n) for n, line in lines if line.strip()])
    content = _parsed(path, text, 1)
    return read_openpose(path, content) or read_nested(file, content)


def _parsed(path: str, text: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(
            f"{path}, line {line}: not valid JSON ({error.msg}). Export it again."
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError(
            f"{path} is too deeply nested, or has too long a number. Export it again."
        ) from error
