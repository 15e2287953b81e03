"""Which modules a Python script starts by importing."""

import ast
from pathlib import Path


def modules_of(script: Path) -> list[str]:
    modules = []
    for statement in ast.parse(script.read_bytes()).body:
        if isinstance(statement, ast.Import):
            modules += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and statement.module:
            modules.append(statement.module)
    return modules
