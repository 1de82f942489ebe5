"""mutmut's small changes to a module, and putting one into the running program."""

import inspect
import math
import random
import sys
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path

import libcst
from mutmut.mutation.file_mutation import Mutation, create_mutations

_FEWEST = 5


@dataclass(frozen=True)
class Mutant:
    """`path` is relative to the repository, and `tree` is the module as it stands."""

    path: Path
    tree: libcst.Module
    change: Mutation

    def __str__(self):
        nodes = self.change.original_node, self.change.mutated_node
        before, after = (" ".join(self.tree.code_for_node(node).split()) for node in nodes)
        return f"{self.path}:{self.line}:{self.change.source_span.start_column}: {before} → {after}"

    @cached_property
    def line(self):
        return self.change.source_span.start_line

    def apply(self):
        """Objects that exist already, such as a trained model, change too."""
        module = import_module(".".join(self.path.with_suffix("").parts[1:]))
        source = self.tree.deep_replace(self.change.original_node, self.change.mutated_node).code
        own = dict(vars(module))
        exec(compile(source, module.__file__, "exec"), vars(module))
        users = [vars(one) for name, one in sys.modules.items() if _is_ours(name)]
        for name, old in own.items():
            if (new := getattr(module, name)) is old or name.startswith("__"):
                continue
            if inspect.isclass(old):
                _give_methods(old, new)
                setattr(module, name, old)
            else:
                for names in users:
                    if names.get(name) is old:
                        names[name] = new


def mutants_of(path, share, seed):
    """A sample that depends on this module alone, in the order of its lines."""
    tree, changes, *_ = create_mutations(str(path), path.read_text())
    changes = [change for change in changes if change.source_span]
    count = min(max(math.ceil(share * len(changes)), _FEWEST), len(changes))
    chosen = random.Random(f"{path.name} {seed}").sample(changes, count)
    return sorted((Mutant(path, tree, change) for change in chosen), key=lambda one: one.line)


def _is_ours(module):
    return module.startswith(("crispgraph", "tests"))


def _give_methods(old, new):
    for name, member in vars(new).items():
        function = getattr(member, "__func__", member)
        if inspect.isfunction(function):
            target = getattr(vars(old)[name], "__func__", vars(old)[name])
            target.__code__, target.__defaults__ = function.__code__, function.__defaults__
