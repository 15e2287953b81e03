"""The edits of Java."""

import subprocess
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import tree_sitter_java as grammar  # type: ignore[import-not-found, unused-ignore]

from support import maven
from support.edits import braces, formatters
from support.edits.braces import Use, Variable
from support.edits.plan import Target
from support.edits.project import Project, Splice, edit, new_name, reversed_order

SUFFIXES = (".java",)
JAVA = ("java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
METHOD_USES = Path(__file__).with_name("MethodUses.java")
FORMATTER = "com.google.googlejavaformat:google-java-format:1.24.0"
FUNCTIONS = ("method_declaration", "constructor_declaration")
DECLARATIONS = (
    "variable_declarator",
    "formal_parameter",
    "catch_formal_parameter",
    "enhanced_for_statement",
)
SCOPES = {
    *FUNCTIONS,
    *("block", "constructor_body", "switch_block", "catch_clause", "lambda_expression"),
    *("for_statement", "enhanced_for_statement"),
}


def reordering(text: bytes) -> Iterator[Splice]:
    root = braces.parse(grammar, text)
    for body in braces.find(root, "class_body", inside=False):
        members = [each for each in body.named_children if each.type in FUNCTIONS]
        yield from reversed_order(text, [each.byte_range for each in members])


def is_variable(use: Use) -> bool:
    return use.before not in (b".", b"::") and use.after != b"("


def local_renames(text: bytes) -> Iterator[Splice]:
    for function in braces.find(braces.parse(grammar, text), *FUNCTIONS, inside=False):
        variables, fields = [], set()
        for node in braces.find(function, *DECLARATIONS):
            name, scope = node.child_by_field_name("name"), braces.enclosing(node, SCOPES)
            variables.append(Variable(name.text.decode(), name.start_byte, scope.end_byte))
            if node.parent.type == "field_declaration":
                fields.add(name.text.decode())
        # A field of an anonymous class may hide a variable, so neither is renamed.
        variables = [each for each in variables if each.name not in fields]
        yield from braces.rename_variables(text, function, variables, is_variable)


def rename_functions(project: Project, targets: list[Target]) -> list[Target]:
    """Rename every method of a name, unless it overrides one of the JDK's."""
    files = map(str, (*project.files(), project.harness))
    report = subprocess.check_output([*JAVA, str(METHOD_USES), *files], text=True)
    names, declared, places = {target.function for target in targets}, set(), defaultdict(list)
    for file, role, name, offset in (line.split("\t") for line in report.splitlines()):
        if name in names:
            places[Path(file)].append((role, name, int(offset)))
            if role == "declaration":
                declared.add((Path(file), name))
    for path, mentions in places.items():
        edit(path, partial(method_renames, mentions))
    return [each for each in targets if (project.library / each.path, each.function) in declared]


def method_renames(mentions: list[tuple[str, str, int]], text: bytes) -> Iterator[Splice]:
    units = text.decode().encode("utf-16-le")
    for role, name, offset in mentions:
        landmark = len(units[: 2 * offset].decode("utf-16-le").encode())
        start = text.index(name.encode(), landmark) if role != "use" else landmark - len(name)
        yield Splice(start, start + len(name), new_name(name).encode())


def rename_files(project: Project, targets: list[Target]) -> list[Target]:
    """A file is named after its class, which is therefore renamed too."""
    paths = [project.library / target.path for target in targets]
    braces.rename_words(project, {path.stem for path in paths})
    for path in paths:
        path.rename(path.with_stem(new_name(path.stem)))
    return targets


def formatting(project: Project) -> int:
    jar = maven.jar(FORMATTER, formatters.installed("jars"), "all-deps")
    return formatters.reformat(project, *JAVA, "-jar", jar, "--replace")


WHOLE = {
    "comments": lambda project: project.rewrite(partial(braces.comments, grammar, "block")),
    "reordering": lambda project: project.rewrite(reordering),
    "locals": lambda project: project.rewrite(local_renames),
    "formatting": formatting,
}
AIMED = {"functions": rename_functions, "files": rename_files}
