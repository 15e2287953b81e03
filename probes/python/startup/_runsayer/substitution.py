"""Gives probes to a source's code as it is about to run, whoever compiled it.

That covers import hooks, `runpy`, zip files, and functions that were sent by value. An import hook
compiles a changed tree or text, so that is what the rewriter gets. Its result is used only if,
without the probes, it equals the code that was about to run.
"""

from __future__ import annotations

import marshal
import os
import sys

from _runsayer import code_service, native, session
from _runsayer.linking import Code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType
    from typing import Any

    Namespace = dict[str, Any]

FUTURE_FLAGS = 0x1FE0000
# First the interpreter's own.
OPTIMIZATION_LEVELS = (-1, 0, 1, 2)
MOST_COMPILATIONS = 4
UNKNOWN_ORIGIN = "its loader made code that is not what compiling a source gives"

# The latest code that `compile` made, and the text or tree that it was given.
compilations: list[tuple[CodeType, object]] = []
# By path, the code's own name for it, and plain code.
substitutes: dict[tuple[str, str, CodeType], CodeType | None] = {}


def note_compiled(code: CodeType, source: object) -> None:
    if code.co_filename not in code_service.untraced_files:
        compilations.append((code, source))
        del compilations[:-MOST_COMPILATIONS]


def code_to_run(given: object, namespace: Namespace | None) -> tuple[object, bool] | None:
    """What to run in the place of `given`, and whether recording pauses meanwhile."""
    if type(given) is Code and given.co_filename in code_service.untraced_files:
        return None
    namespace = namespace or {}
    if native.plain_code(given):
        return given, is_import(namespace)
    file = new_module_file(namespace)
    if type(given) is Code:
        code = given
    elif file and isinstance(given, (str, bytes)):
        inherited = sys._getframe(1).f_code.co_flags & FUTURE_FLAGS
        code = compile(given, "<string>", "exec", inherited, dont_inherit=True)
    else:
        return None
    if code.co_filename.startswith("<"):
        traced = file and substitute(code, file, namespace, None if given is code else given)
    else:
        traced = substitute(code, os.path.abspath(code.co_filename), namespace, None)
    if traced:
        return traced, is_import(namespace)
    if file and namespace.get("__loader__") and file not in code_service.traced_modules:
        cause = "it was loaded without its source" if file.endswith(".pyc") else UNKNOWN_ORIGIN
        code_service.report_untraced(file, cause)
    return None


def function_code(code: CodeType, namespace: Namespace) -> CodeType | None:
    """cloudpickle gives code a made-up file, but keeps the real one among its globals."""
    file = namespace["__file__"] if code.co_filename.startswith("<") else code.co_filename
    return substitute(code, os.path.abspath(file), {}, None)


def new_module_file(namespace: Namespace) -> str | None:
    """The namespace's file, if it is to be traced and none of its code has run yet."""
    file = namespace.get("__file__")
    if not isinstance(file, str) or file in code_service.untraced_files:
        return None
    file = os.path.abspath(file)
    is_new = file.endswith((".py", ".pyc")) and file not in code_service.traced_modules
    return file if is_new and code_service.is_traced(file) else None


def is_import(namespace: Namespace) -> bool:
    """A spawned worker imports the main script, too."""
    is_loading = getattr(namespace.get("__spec__"), "_initializing", False)
    is_loading = is_loading or namespace.get("__name__") == "__mp_main__"
    return bool(is_loading) and "imports" not in session.OPTIONS


def substitute(code: CodeType, path: str, namespace: Namespace, text: object) -> CodeType | None:
    if not code_service.is_traced(path):
        return None
    key = (path, code.co_filename, code)
    if key not in substitutes:
        modules = code_service.traced_modules.get(path, [])
        known = next(filter(None, (find(code, module) for module in modules)), None)
        substitutes[key] = known or rewritten(code, path, namespace, text)
    return substitutes[key]


def walk(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in object.__getattribute__(code, "co_consts"):
        if type(constant) is Code:
            yield from walk(constant)


def find(code: CodeType, module: CodeType) -> CodeType | None:
    """Equality ignores these two names."""

    def names(code: CodeType) -> tuple[str, str]:
        return code.co_filename, getattr(code, "co_qualname", "")

    return next((own for own in walk(module) if own == code and names(own) == names(code)), None)


def rewritten(code: CodeType, path: str, namespace: Namespace, text: object) -> CodeType | None:
    for source in [text] if text else possible_sources(code, path, namespace):
        # A template may be compiled to code that names it as its file.
        if not path.endswith(".py") and not is_content(source, path):
            continue
        form = source if source is None or isinstance(source, (str, bytes)) else flattened(source)
        for level in OPTIMIZATION_LEVELS:
            # Later versions of the format vary with reference counts, which defeats caching.
            variant = marshal.dumps((form, code.co_flags & FUTURE_FLAGS, level), 2)
            module, plain = code_service.fetch_variant(path, code.co_filename, variant)
            if not module or not plain:
                break
            if find(code, plain):
                return find(code, module.link(plain))
            if source is None:
                break
    return None


def possible_sources(code: CodeType, path: str, namespace: Namespace) -> Iterator[object]:
    """The texts or trees that the code may have been compiled from. None is the file itself."""
    if source := source_of(code):
        yield source
        return
    searched = [module.co_filename for module in code_service.traced_modules.get(path, [])]
    if code.co_name == "<module>" or code.co_filename not in searched:
        yield None
    # The code came from the hook's own cache.
    if (fresh := compiled_again(namespace, code.co_filename)) == code:
        yield source_of(fresh)


def source_of(code: CodeType) -> object:
    for module, source in reversed(compilations):
        if any(inner is code for inner in walk(module)):
            return source
    return None


def compiled_again(namespace: Namespace, path: str) -> Any:
    try:
        loader = namespace["__loader__"]
        if type(loader).__name__ == "AssertionRewritingHook":
            pytest = sys.modules[type(loader).__module__]
            return pytest._rewrite_test(pytest.Path(path), loader.config)[1]
        name = [namespace["__spec__"].name] if sys.version_info >= (3, 15) else []
        return loader.source_to_code(loader.get_data(path), path, *name)
    except Exception:  # It is another kind of loader.
        return None


def is_content(source: object, path: str) -> bool:
    if not isinstance(source, (str, bytes)) or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read() == (source if isinstance(source, bytes) else source.encode())


def flattened(tree: Any) -> list[tuple[str, dict[str, object]]]:
    """Each node's type and fields. A dict stands for a later node, since no constant is one."""
    nodes, flat, base = [tree], [], type(tree).__mro__[-2]

    def encoded(value: object) -> object:
        if isinstance(value, base):
            nodes.append(value)
            return {"node": len(nodes) - 1}
        return list(map(encoded, value)) if isinstance(value, list) else value

    for node in nodes:
        kind = next(kind for kind in type(node).__mro__ if kind.__module__ in ("ast", "_ast"))
        names = (*kind._fields, *kind._attributes)  # type: ignore[attr-defined]
        flat.append((kind.__name__, {name: encoded(getattr(node, name, None)) for name in names}))
    return flat
