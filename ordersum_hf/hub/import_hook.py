"""Runs a function once transformers has been imported, without importing it."""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any


def with_transformers(job: Callable[[], None]) -> None:
    """At once if it has been. Without torch there is no model to tell it about."""
    if not find_spec("torch"):
        return
    if "transformers" in sys.modules:
        job()
    else:
        sys.meta_path.insert(0, _Watcher(job))


class _Watcher:
    """A finder for `sys.meta_path`.

    It watches this package's modules too. One of them may be what imports transformers, and the job, which imports
    them, must then wait until none is half loaded.
    """

    def __init__(self, job: Callable[[], None]) -> None:
        self.job, self.loading = job, 0

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != "transformers" and not name.startswith("ordersum_hf."):
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if (spec := finder.find_spec(name, path, target)) is not None:
                spec.loader = spec.loader and _Loader(spec, self)  # type: ignore[assignment]
                return spec
        return None


class _Loader:
    def __init__(self, spec: ModuleSpec, watcher: _Watcher) -> None:
        self.spec, self.watcher = spec, watcher
        self.real: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self.real, name)

    def exec_module(self, module: ModuleType) -> None:
        watcher = self.watcher
        self.spec.loader = module.__loader__ = self.real
        watcher.loading += 1
        try:
            self.real.exec_module(module)
        finally:
            watcher.loading -= 1
        if not watcher.loading and "transformers" in sys.modules and watcher in sys.meta_path:
            # A new list, since another thread may be going through this one.
            sys.meta_path = [finder for finder in sys.meta_path if finder is not watcher]
            watcher.job()
