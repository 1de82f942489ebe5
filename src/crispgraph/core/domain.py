"""What graphs and meshes share: being immutable, they can keep what is derived from them."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Derived = TypeVar("Derived")


class Domain:
    def __init__(self) -> None:
        self._derived: dict[Hashable, Any] = {}

    def derived(self, key: Hashable, build: Callable[[], Derived]) -> Derived:
        """`build()`, computed once for this domain and key. Layers keep their operators here."""
        if key not in self._derived:
            self._derived[key] = build()
        return self._derived[key]
