"""Imports the file or folder that the user named."""

import importlib
import importlib.util
import keyword
import pkgutil
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

from plain import module_in

LONGEST_MESSAGE = 200
NOT_FOR_IMPORT = re.compile(r"_.*|tests?|test_.*|.*_tests?|conftest|setup|noxfile")


class Target:
    def __init__(self, path: Path) -> None:
        path.stat()
        self.path = path.parent if path.name == "__init__.py" else path
        self.root = root_of(self.path)
        self.modules: dict[str, ModuleType] = {}
        self.failures: dict[str, str] = {}
        # The modules that `import` cannot be trusted to find, with their files' names.
        self.files = {
            file.stem.replace(".", "_"): file.name
            for file in (path.glob("*.py") if path == self.root else [path])
            if file.parent == self.root and file.is_file() and needs_its_file(file)
        }
        put_first(self.root)
        if self.path == self.root:
            self.add_all([str(self.root)], prefix="")
        elif self.path.is_dir():
            self.add(".".join(self.path.relative_to(self.root).parts))
        else:
            packages = self.path.parent.relative_to(self.root).parts
            self.add(".".join([*packages, self.path.stem.replace(".", "_")]))

    def add(self, name: str) -> None:
        module = (
            module_in(self.files[name]) if name in self.files else importlib.import_module(name)
        )
        self.modules[name] = module
        self.add_all(vars(module).get("__path__", []), prefix=f"{name}.")

    def add_all(self, folders: Iterable[str], prefix: str) -> None:
        for name in sorted(found.name for found in pkgutil.iter_modules(folders)):
            if not NOT_FOR_IMPORT.fullmatch(name):
                try:
                    self.add(prefix + name)
                except BaseException as error:
                    self.failures[prefix + name] = one_line(error)


def root_of(path: Path) -> Path:
    """The folder from which `path` is imported. One of loose modules is its own root."""
    root = path.parent if path.is_file() else path
    while is_package(root) and root != root.parent:
        root = root.parent
    if root == path and any(map(imports_relatively, path.glob("*.py"))):
        return root.parent
    return root.parent if path.parent == root and imports_relatively(path) else root


def is_package(folder: Path) -> bool:
    return (folder / "__init__.py").is_file()


def imports_relatively(path: Path) -> bool:
    """Such a file is in a package, even if that has no `__init__.py`."""
    return path.is_file() and bool(re.search(rb"^from \.", path.read_bytes(), re.MULTILINE))


def needs_its_file(file: Path) -> bool:
    """Whether its name is no identifier, or also that of a module which may be loaded first."""
    if not is_name(file.stem) or file.suffix != ".py" or file.stem == "__main__":
        return True
    namesake = importlib.util.find_spec(file.stem)
    return namesake is not None and namesake.origin != str(file)


def is_name(word: str) -> bool:
    return word.isidentifier() and not keyword.iskeyword(word)


def put_first(root: Path) -> None:
    """Lets the modules in `root` win over those that we happen to have imported."""
    if str(root) in sys.path:
        return
    sys.path.insert(0, str(root))
    names = {found.name for found in pkgutil.iter_modules([str(root)])}
    for name, module in list(sys.modules.items()):
        origin = getattr(getattr(module, "__spec__", None), "origin", None)
        if name.partition(".")[0] in names and origin not in (None, "built-in", "frozen"):
            del sys.modules[name]


def one_line(error: BaseException) -> str:
    try:
        message = " ".join(str(error).split())
    except Exception:  # The user's own `__str__` ran.
        message = ""
    return f"{type(error).__name__}: {message}".removesuffix(": ")[:LONGEST_MESSAGE]
