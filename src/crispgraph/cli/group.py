"""What the program and its groups of commands have in common."""

import inspect
import sys
from collections.abc import Callable
from typing import Any

import typer

from crispgraph.training.ranks import is_leader

Command = Callable[..., None]


def group_of(
    summary: str, commands: list[Command], examples: list[str], **options: Any
) -> typer.Typer:
    """A group whose help ends with the examples, as does that of the command that each shows."""
    group = typer.Typer(
        help=summary,
        epilog=_epilog(examples),
        no_args_is_help=True,
        rich_markup_mode=None,
        **options,
    )
    for command in commands:
        own = [line for line in examples if command.__name__ in line.split()]
        # Without short_help, the list of commands cuts each description short.
        group.command(short_help=inspect.getdoc(command), epilog=_epilog(own))(command)
    return group


def leave_to_the_leader(context: typer.Context) -> None:
    """Under `torchrun`, only training is shared. The other commands run on rank 0 alone."""
    if context.invoked_subcommand != "train" and not is_leader():
        print("Only rank 0 runs this command.", file=sys.stderr)
        raise typer.Exit


def _epilog(examples: list[str]) -> str | None:
    # A paragraph that starts with a backspace keeps its lines.
    return (
        "\n".join(["\b", "For example:", *(f"  {line}" for line in examples)]) if examples else None
    )
