"""Loads shop/price.py in the way that the argument names, and calls it."""

import ast
import importlib.abc
import importlib.machinery
import importlib.util
import os
import runpy
import sys
import zipfile

sys.path.insert(0, os.getcwd())
sys.dont_write_bytecode = False
PATH = os.path.abspath("shop/price.py")


class Cheaper(ast.NodeTransformer):
    def visit_Constant(self, node):
        return ast.copy_location(ast.Constant(8), node) if node.value == 9 else node


class ChangesTheTree(importlib.machinery.SourceFileLoader):
    def source_to_code(self, data, path, name=None):
        return compile(Cheaper().visit(ast.parse(data)), path, "exec")


class ChangesTheText(importlib.machinery.SourceFileLoader):
    def get_code(self, name):
        return compile("print('header')\n" + self.get_source(name), self.path, "exec", optimize=2)


class RunsTheText(importlib.abc.Loader):
    def __init__(self, *_):
        pass

    def exec_module(self, module):
        with open(PATH) as file:
            exec(file.read(), vars(module))


class ChangesTheBytecode(importlib.machinery.SourceFileLoader):
    def source_to_code(self, data, path, name=None):
        code = compile(data, path, "exec")
        return code.replace(co_consts=(*code.co_consts, "added"))


def load(way):
    if way == "run_path":
        return runpy.run_path(PATH)
    if way == "exec":
        with open(PATH) as file:
            exec(compile(file.read(), PATH, "exec"), names := {})
        return names
    if way == "zip":
        with zipfile.ZipFile("shop.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write("shop/__init__.py")
            archive.write("shop/price.py")
        sys.path.insert(0, os.path.abspath("shop.zip"))
    elif way == "typeguard":
        import typeguard

        typeguard.install_import_hook("shop")
    elif way != "plain":
        spec = importlib.util.spec_from_file_location("price", PATH, loader=globals()[way]("price", PATH))
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return vars(module)
    return vars(importlib.import_module("shop.price"))


total = load(sys.argv[1])["total"]
import other

print(other.twice(total(11)))
try:
    print(total(*map(float, sys.argv[2:])))
except Exception as error:
    print(type(error).__name__)
