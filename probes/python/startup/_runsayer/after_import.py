"""Runs a hook once a module has been imported, and before its importer goes on."""

from __future__ import annotations

import _frozen_importlib as machinery
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from typing import Any

plain_load = vars(machinery)["_load_unlocked"]
hooks: dict[str, list[Callable[[Any], object]]] = {}


def load(spec: ModuleSpec) -> object:
    module = plain_load(spec)
    for hook in hooks.get(spec.name, ()):
        hook(module)
    return module


def register(name: str, hook: Callable[[Any], object]) -> None:
    """The hook is given the module; at once, if that is already there."""
    if not hooks:
        # Tracebacks and warnings skip the frames of the import system, and know them by this name.
        load.__code__ = load.__code__.replace(co_filename=plain_load.__code__.co_filename)
        vars(machinery)["_load_unlocked"] = load
    hooks.setdefault(name, []).append(hook)
    if name in sys.modules:
        hook(sys.modules[name])
