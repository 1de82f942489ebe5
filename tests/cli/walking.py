"""Every command, by the words that call it."""

import typer

from crispgraph.cli.app import app


def walk(command, *words):
    if not hasattr(command, "commands"):
        yield " ".join(words), command
    for name, member in getattr(command, "commands", {}).items():
        yield from walk(member, *words, name)


COMMANDS = dict(walk(typer.main.get_command(app)))


def options_of(command):
    return [one for one in command.params if one.param_type_name == "option"]


def flags_of(command):
    return {flag for one in options_of(command) for flag in (*one.opts, *one.secondary_opts)}
