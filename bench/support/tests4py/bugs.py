"""Where each bug is published, how to tell that a run met it, and how BASHIRI did on it."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

from support import releases
from support.cli import SUBJECTS
from support.peers import bare_python
from support.program import Behaviour, PythonProgram
from support.tests4py import inputs

COMPAT = Path(__file__).with_name("compat")  # what the harnesses import for old releases


class Figures(NamedTuple):
    accuracy: float
    macro_f1: float
    perfect: float  # the share of oracles with no wrong verdict


class Package(NamedTuple):
    name: str
    imports: list[str]
    requirements: list[str]


@dataclass(frozen=True)
class PackageProgram(PythonProgram):
    """Only the package is traced, as in BASHIRI: neither the harness nor what it depends on."""

    traced: Path
    home: Path  # cookiecutter reads its settings from the home folder, and saves its answers there

    def env(self) -> dict[str, str]:
        return {**super().env(), "PYTHONPATH": f"{self.library}:{COMPAT}", "HOME": str(self.home)}

    def recording(self, argument: object, *options: object) -> list[object]:
        return ["record", "--source", self.traced, *options, "--", *self.command(argument)]


class Bug(NamedTuple):
    name: str
    package: Package
    versions: tuple[str, ...]  # the buggy release and the fixed one; none for our own code
    draw: Callable[[Random, bool], str]
    shows: Callable[[str, Behaviour], bool]  # given the input's text
    published: Figures  # means of the 30 results in BASHIRI's repository

    def install(self, work: Path) -> list[PackageProgram]:
        """Return the program with the buggy release, and then with the fixed one if any."""
        name, imports, requirements = self.package
        harness, python = SUBJECTS / "python" / name / "harness.py", bare_python(work)
        home = work / "home"
        if not self.versions:
            own = harness.with_name(self.name)
            return [PackageProgram(harness, own, python, own, home)]
        spec = {"package": name, "imports": imports, "requirements": requirements}
        folders = [work / f"{name}-{version}" for version in self.versions]
        for folder, version in zip(folders, self.versions, strict=True):
            releases.install_package(harness, folder, version, spec)
        return [PackageProgram(harness, folder, python, folder / name, home) for folder in folders]


def crashes(_: str, run: Behaviour) -> bool:
    return run.exit != 0


def misses_the_median(text: str, run: Behaviour) -> bool:
    return int(run.stdout) != sorted(map(int, text.split()))[1]


def skips_a_hook(text: str, run: Behaviour) -> bool:
    echoes = re.findall(r"^\w+ echo (.*)", text, re.MULTILINE)
    return not Counter(echoes) <= Counter(run.stdout.splitlines())


def repeats_the_choices(_: str, run: Behaviour) -> bool:
    return bool(re.search(r"Choose from [\d, ]+ \([\d, ]+\)", run.stdout))


def ignores_a_failed_hook(text: str, run: Behaviour) -> bool:
    return run.exit == 0 and bool(re.search(r"^\w+ exit [1-9]", text, re.MULTILINE))


MIDDLE = Package("middle", ["middle"], [])
PYSNOOPER = Package(
    "pysnooper",
    ["argparse", "backdate", "pysnooper"],
    ["decorator==4.4.2", "future==1.0.0", "six==1.16.0"],
)
FASTAPI = Package(
    "fastapi",
    ["argparse", "fastapi"],
    ["pydantic==1.10.13", "starlette==0.13.2", "typing_extensions==4.12.2"],
)
COOKIECUTTER = Package(
    "cookiecutter",
    ["backdate", "cookiecutter.cli", "jinja2_time"],
    [
        *("arrow==0.15.6", "binaryornot==0.4.4", "certifi==2024.8.30", "chardet==3.0.4"),
        *("click==7.1.2", "future==1.0.0", "idna==2.9", "Jinja2==3.1.4", "jinja2-time==0.2.0"),
        *("MarkupSafe==3.0.2", "poyo==0.5.0", "python-dateutil==2.8.2", "python-slugify==8.0.4"),
        *("PyYAML==6.0.2", "requests==2.27.1", "six==1.16.0", "text-unidecode==1.3"),
        *("urllib3==1.26.20", "whichcraft==0.6.1"),
    ],
)

BUGS = (
    Bug(
        "middle_1", MIDDLE, (), inputs.middle, misses_the_median, Figures(0.98333, 0.98069, 29 / 30)
    ),
    Bug("middle_2", MIDDLE, (), inputs.middle, misses_the_median, Figures(1, 1, 1)),
    Bug(
        "cookiecutter_2",
        COOKIECUTTER,
        ("1.7.3", "2.1.0"),
        inputs.cookiecutter_2,
        skips_a_hook,
        Figures(0.63083, 0.59228, 0),
    ),
    Bug(
        "cookiecutter_3",
        COOKIECUTTER,
        ("1.6.0", "1.7.0"),
        inputs.cookiecutter_3,
        repeats_the_choices,
        Figures(0.9865, 0.98417, 28 / 30),
    ),
    Bug(
        "cookiecutter_4",
        COOKIECUTTER,
        ("1.2.1", "1.3.0"),
        inputs.cookiecutter_4,
        ignores_a_failed_hook,
        Figures(0.986, 0.98587, 23 / 30),
    ),
    Bug(
        "fastapi_1",
        FASTAPI,
        ("0.53.2", "0.54.0"),
        inputs.fastapi_1,
        crashes,
        Figures(0.98717, 0.98704, 0),
    ),
    Bug(
        "pysnooper_2", PYSNOOPER, ("0.0.39", "0.1.0"), inputs.pysnooper_2, crashes, Figures(1, 1, 1)
    ),
    Bug(
        "pysnooper_3", PYSNOOPER, ("0.0.6", "0.0.7"), inputs.pysnooper_3, crashes, Figures(1, 1, 1)
    ),
)
