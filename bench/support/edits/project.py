"""A library and its harness, as text to be edited."""

import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

WORD = re.compile(rb"[A-Za-z_]\w*")
COMMENT_EVERY = 3  # statements


class Splice(NamedTuple):
    start: int
    end: int
    text: bytes


Rewrite = Callable[[bytes], Iterable[Splice]]


@dataclass(frozen=True)
class Project:
    library: Path
    harness: Path
    inputs: Path
    suffixes: tuple[str, ...]

    def files(self) -> list[Path]:
        return sorted(path for path in self.library.rglob("*") if path.suffix in self.suffixes)

    def mentioning(self, word: str) -> list[Path]:
        """Return the files that have the word, the harness included."""
        pattern = re.compile(rb"\b%s\b" % re.escape(word.encode()))
        return [path for path in (*self.files(), self.harness) if pattern.search(path.read_bytes())]

    def rewrite(self, rewrite: Rewrite, files: Iterable[Path] | None = None) -> int:
        """Apply `rewrite` to some files, or to the library's. Return the number of changes."""
        return sum(edit(path, rewrite) for path in (self.files() if files is None else files))


def edit(path: Path, rewrite: Rewrite) -> int:
    text = path.read_bytes()
    splices = sorted({each for each in rewrite(text) if text[each.start : each.end] != each.text})
    pieces, done = [], 0
    for start, end, new in splices:
        if start < done:
            raise ValueError(f"two edits of {path} overlap at byte {start}")
        pieces += [text[done:start], new]
        done = end
    path.write_bytes(b"".join([*pieces, text[done:]]))
    return len(splices)


def reversed_order(text: bytes, spans: Sequence[tuple[int, int]]) -> list[Splice]:
    """Put each span's text in the place of its opposite."""
    return [Splice(*span, text[a:b]) for span, (a, b) in zip(spans, spans[::-1], strict=True)]


def new_name(old: str) -> str:
    """Return a name with nothing of the old one but its case and its leading underscores."""
    stem = old.lstrip("_")
    first = "N" if stem[:1].isupper() else "n"
    return old[: len(old) - len(stem)] + first + hashlib.sha256(old.encode()).hexdigest()[:7]


def words(text: bytes) -> set[str]:
    return {word.decode() for word in WORD.findall(text)}
