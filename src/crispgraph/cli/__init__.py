"""The command line: parse arguments, call, print.

Commands import what is slow (torch, scikit-learn, matplotlib, rich) only when they need it.
"""

import os
import sys

from crispgraph.cli.console import guarded_console
from crispgraph.core.errors import InputError


def main() -> None:
    # The products are too small to gain from threads, and starting them slows every command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with guarded_console():
        _run()


def _run() -> None:
    try:
        from crispgraph.cli.app import app

        app()
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except ModuleNotFoundError as error:
        package = (error.name or "crispgraph").partition(".")[0]
        if package == "crispgraph":
            raise
        print(
            f"Error: this needs the package {package}, which is not installed. "
            "Install crispgraph again without --no-deps to get all that it can use.",
            file=sys.stderr,
        )
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
    except SystemExit as stop:
        if stop.code == 130:
            print("Interrupted. No file was left half written.", file=sys.stderr)
        raise
