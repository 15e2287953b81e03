"""In the base of a diff, imports from the checkout whatever would come from the working tree.

An editable install leads there by a path in a `.pth` file, by a finder of its own, or by links.
"""

from __future__ import annotations

import _frozen_importlib as bootstrap
import _frozen_importlib_external as machinery
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

WORKING_TREE = os.environ["RUNSAYER_WORKING_TREE"]
CHECKOUT = os.environ["RUNSAYER_CHECKOUT"]
OWN_FILES = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
plain_find_spec = bootstrap._find_spec  # type: ignore[attr-defined]


def is_below(path: str, folder: str) -> bool:
    return (path + "/").startswith(folder + "/")


def is_installed(path: str) -> bool:
    while path != WORKING_TREE:
        markers = ("pyvenv.cfg", "conda-meta", "lib/python{}.{}/os.py".format(*sys.version_info))
        if os.path.basename(path) in ("site-packages", "dist-packages") or any(
            os.path.exists(f"{path}/{marker}") for marker in markers
        ):
            return True
        path = os.path.dirname(path)
    return False


def moved(path: str) -> str:
    """The checkout's counterpart of a path in the working tree; any other path as it is."""
    if not isinstance(path, str) or not os.path.isabs(path):
        return path
    real = os.path.realpath(path)
    if (
        not is_below(real, WORKING_TREE)
        or any(is_below(real, folder) for folder in (CHECKOUT, OWN_FILES))
        or "/__editable__." in real  # A folder of links, which are followed one by one.
        or "/runsayer/call-" in real  # The program of --call, if the cache is in the working tree.
        or is_installed(real)
    ):
        return path
    return CHECKOUT + real[len(WORKING_TREE) :]


def find_spec(
    name: str, path: Iterable[str] | None, target: ModuleType | None = None
) -> ModuleSpec | None:
    if isinstance(path, list):
        path = [moved(folder) for folder in path]
    spec: ModuleSpec | None = plain_find_spec(name, path, target)
    if spec is None or not spec.has_location or not spec.origin:
        return spec
    origin = moved(spec.origin)
    if origin == spec.origin:
        return spec
    if os.path.exists(origin):
        return machinery.spec_from_file_location(name, origin)
    # A package may have been a module in the base, or the other way round.
    module = os.path.dirname(origin) if spec.submodule_search_locations else origin
    return machinery.PathFinder.find_spec(name, [os.path.dirname(module)])


def move_module(name: str, names: dict[str, Any]) -> None:
    """Redirects a module that a `.pth` file has imported or made."""
    if name.startswith("__editable__") and "MAPPING" in names:  # The finder of setuptools.
        names["MAPPING"].update({key: moved(path) for key, path in names["MAPPING"].items()})
        for paths in names.get("NAMESPACES", {}).values():
            paths[:] = map(moved, paths)
    elif names.get("__file__") and moved(names["__file__"]) != names["__file__"]:
        del sys.modules[name]


def log_loads(log: str) -> None:
    """Nothing else tells the recorder which files a black box ran."""

    def write(path: str) -> None:
        with open(log, "ab") as file:
            file.write(os.fsencode(path) + b"\0")

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec":
            path = getattr(arguments[0], "co_filename", "<")
            if not path.startswith("<"):
                path = os.path.realpath(path)
                if is_below(path, CHECKOUT) or moved(path) != path:
                    write(path)

    write("")
    sys.addaudithook(on_event)


def install() -> None:
    sys.path[:] = map(moved, sys.path)
    for name, module in list(sys.modules.items()):
        move_module(name, getattr(module, "__dict__", {}))
    # Tracebacks and warnings skip the frames of the import system, and know them by this name.
    find_spec.__code__ = find_spec.__code__.replace(
        co_filename=plain_find_spec.__code__.co_filename
    )
    for importer in filter(None, (bootstrap, sys.modules.get("importlib.util"))):
        vars(importer)["_find_spec"] = find_spec
    if log := os.environ.get("RUNSAYER_LOAD_LOG"):
        log_loads(log)
