"""Put back two things that Python has dropped, and that old releases need to be imported."""

import collections.abc
import re
from typing import Any

# For PySnooper 0.0.39 and 0.1.0.
vars(collections).update(Mapping=collections.abc.Mapping, Sequence=collections.abc.Sequence)

strict_compile = re.compile


def lenient_compile(pattern: Any, flags: int = 0) -> Any:
    """cookiecutter 1.6.0 has a line break before the flag that makes a pattern verbose."""
    late_flag = isinstance(pattern, str) and pattern.startswith("\n(?x)")
    return strict_compile(pattern.lstrip() if late_flag else pattern, flags)


vars(re).update(compile=lenient_compile)
