"""The edits that Java, C and Rust share. tree-sitter finds declarations, and a lexer their uses."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, NamedTuple

from tree_sitter import Language, Parser  # type: ignore[import-not-found, unused-ignore]

from support.edits.plan import Target
from support.edits.project import COMMENT_EVERY, Project, Splice, new_name

Node = Any
TOKEN = re.compile(
    rb"""(?P<comment> //[^\n]* | /\*.*?\*/ )
    | "(?:\\.|[^"\\])*" | '(?:\\[^\n][^'\n]*|[^'\\\n][\x80-\xbf]*)'
    | (?P<word> [A-Za-z_$][\w$]* ) | \d\w* | -> | :: | \.\.[.=]? | \S""",
    re.DOTALL | re.VERBOSE,
)


class Use(NamedTuple):
    """A word, with the tokens beside it."""

    word: str
    start: int
    before: bytes
    after: bytes

    def renamed(self) -> Splice:
        return Splice(self.start, self.start + len(self.word), new_name(self.word).encode())


class Variable(NamedTuple):
    name: str
    start: int
    end: int  # of its scope


def parse(grammar: Any, text: bytes) -> Node:
    return Parser(Language(grammar.language())).parse(text).root_node


def find(root: Node, *kinds: str, inside: bool = True) -> Iterator[Node]:
    """Yield the nodes of some kinds in order, with those inside them if `inside`."""
    stack = [root]
    while stack:
        node = stack.pop()
        if found := node.type in kinds:
            yield node
        if inside or not found:
            stack += reversed(node.named_children)


def enclosing(node: Node, kinds: Collection[str]) -> Node:
    while node.type not in kinds:
        node = node.parent
    return node


def uses(text: bytes, start: int = 0, end: int | None = None) -> Iterator[Use]:
    matches = TOKEN.finditer(text, start, len(text) if end is None else end)
    tokens = [match for match in matches if not match["comment"]]
    texts = [b"", *(match[0] for match in tokens), b""]
    for index, match in enumerate(tokens):
        if match["word"]:
            before, word, after = texts[index : index + 3]
            yield Use(word.decode(), match.start(), before, after)


def comments(grammar: Any, block: str, text: bytes) -> Iterator[Splice]:
    for match in TOKEN.finditer(text):
        if match["comment"]:
            yield Splice(*match.span(), b" ")
    statements = [
        child
        for node in find(parse(grammar, text), block)
        if not node.has_error
        for child in node.named_children
        if child.type.endswith(("statement", "declaration"))
    ]
    for statement in statements[::COMMENT_EVERY]:
        start = statement.start_byte
        yield Splice(start, start, b"/* A remark that was not here before. */\n")


def rename_variables(
    text: bytes, function: Node, variables: Iterable[Variable], is_variable: Callable[[Use], bool]
) -> Iterator[Splice]:
    scopes: dict[str, list[range]] = {}
    for name, start, end in variables:
        scopes.setdefault(name, []).append(range(start, end))
    for use in uses(text, function.start_byte, function.end_byte):
        if any(use.start in scope for scope in scopes.get(use.word, ())) and is_variable(use):
            yield use.renamed()


def rename_words(project: Project, names: set[str]) -> set[str]:
    """Rename words throughout the library and the harness. Return those that were there."""
    done = set()

    def rewrite(text: bytes) -> Iterator[Splice]:
        for use in uses(text):
            if use.word in names:
                done.add(use.word)
                yield use.renamed()

    project.rewrite(rewrite, {path for name in names for path in project.mentioning(name)})
    return done


def rename_functions(project: Project, targets: list[Target]) -> list[Target]:
    done = rename_words(project, {target.function for target in targets})
    return [target for target in targets if target.function in done]
