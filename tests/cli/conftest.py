import io
import sys
from types import SimpleNamespace

import pytest

from crispgraph.cli import main


@pytest.fixture
def crispgraph(monkeypatch, capfd):
    """Runs the command line in this process, and expects the given exit status."""

    def run(*arguments, status=0, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["crispgraph", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capfd.readouterr()
        assert (stop.value.code or 0) == status, err
        return SimpleNamespace(out=out, err=err)

    return run
