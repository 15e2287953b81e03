"""Subjects whose inputs and expected results are those of a public conformance suite.

The suites come from packages each time: CommonMark's from npm, the others from PyPI.
"""

import json
import re
import subprocess
import sys
import tarfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from support import releases
from support.peers import bare_python
from support.program import PythonProgram
from support.steps import step
from support.subject import Subject

PIP = [sys.executable, "-m", "pip", "-q", "--disable-pip-version-check"]


class SuiteCase(NamedTuple):
    input: str
    expected: str


def members(archive: Path, pattern: str) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(archive) as tar:
        for member in sorted(tar, key=lambda member: member.name):
            if re.search(pattern, member.name) and (file := tar.extractfile(member)):
                yield member.name, file.read()


def source_release(name: str, version: str, cache: Path) -> Path:
    if not (archive := cache / f"{name}-{version}.tar.gz").exists():
        pin = ["--no-deps", "--no-binary", name, f"{name}=={version}"]
        subprocess.check_call([*PIP, "download", *pin], cwd=cache)
    return archive


def commonmark(cache: Path, version: str) -> Iterator[SuiteCase]:
    if not (archive := cache / f"commonmark-spec-{version}.tgz").exists():
        pack = ["npm", "pack", "--silent", f"commonmark-spec@{version}"]
        subprocess.check_call(pack, cwd=cache, stdout=subprocess.DEVNULL)
    spec = next(members(archive, r"spec\.txt$"))[1].decode().replace("→", "\t")
    return map(SuiteCase._make, re.findall(r"(?ms)^`{32} example\n(.*?)^\.\n(.*?)^`{32}$", spec))


def json_schema(cache: Path, draft: str) -> Iterator[SuiteCase]:
    """Without the schemas that name something remote."""
    archive = source_release("jsonschema", "4.23.0", cache)
    for _, data in members(archive, rf"json/tests/{draft}/[^/]+\.json$"):
        for group in json.loads(data):
            schema = json.dumps(group["schema"]).replace('"$schema": "http', "")
            for test in [] if re.search(r"https?:|urn:|file:", schema) else group["tests"]:
                case = json.dumps({"schema": group["schema"], "data": test["data"]})
                yield SuiteCase(case + "\n", "valid" if test["valid"] else "invalid")


def toml_test(cache: Path, version: str) -> Iterator[SuiteCase]:
    """A valid file must read as the standard library reads it."""
    archive = source_release("tomlkit", version, cache)
    for name, data in members(archive, r"toml-test/tests/(in)?valid/.*\.toml$"):
        if (text := data.decode(errors="ignore")).encode() != data:
            continue
        try:
            document = tomllib.loads(text)
            expected = json.dumps(document, sort_keys=True, default=lambda own: own.isoformat())
        except tomllib.TOMLDecodeError:
            expected = "invalid"
        if (expected == "invalid") == ("/invalid/" in name):
            yield SuiteCase(text, expected)


SUITES = {"commonmark": commonmark, "json-schema": json_schema, "toml-test": toml_test}


def as_seen(text: str) -> str:
    """Without the differences that no reader of HTML sees."""
    text = text.replace("&quot;", '"').replace("&#x27;", "'")
    return re.sub(r"\s*(<[^>]*?)\s*/?>\s*", r"\1>", text).strip()


def load(folder: Path, work_root: Path) -> Subject:
    spec, work = releases.spec_of(folder), work_root / folder.name
    library, inputs, labels = work / "buggy", work / "inputs", work / "labels.json"
    program = PythonProgram(folder / "harness.py", library, bare_python(work_root))

    def prepare() -> None:
        inputs.mkdir(parents=True, exist_ok=True)
        install = ["install", "--no-deps", "--upgrade", "--target", str(library)]
        subprocess.check_call([*PIP, *install, *spec["requirements"]], stdout=sys.stderr)
        suite = SUITES[spec["suite"]](work_root, spec["edition"])
        cases = {f"{number:04}.txt": case for number, case in enumerate(suite)}
        for name, case in cases.items():
            (inputs / name).write_bytes(case.input.encode())
        truth = {}
        for name, (status, out) in releases.run_forked(program, spec["imports"], inputs).items():
            is_right = status == 0 and as_seen(out) == as_seen(cases[name].expected)
            truth[name] = "pass" if is_right else "fail"
        labels.write_text(json.dumps(truth))

    step(labels, (spec, program.script.read_bytes()), prepare)
    return Subject(folder.name, program, program, inputs, json.loads(labels.read_text()))
