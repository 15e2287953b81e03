"""A library from Maven Central, with its tests, under Maven or Gradle."""

import re
import shutil
import tempfile
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar
from zipfile import ZipFile

from support import junit, maven
from support.junit import Outcomes
from support.maven_projects import extract
from support.meter import Usage
from support.projects.project import Project

GRADLE_BUILD = """\
plugins {{ id 'java' }}
repositories {{ mavenCentral() }}
dependencies {{ implementation({needs}) }}
sourceSets.test.java.exclude({leaves_out})
tasks.withType(JavaCompile) {{ options.encoding = 'UTF-8' }}
test {{ use{framework}() }}
"""
# A class's name starts with a capital. What follows is a method's name or a display name.
TEST_NAME = re.compile(
    r"(?P<class>(?:[a-z]\w*\.)*[A-Z]\w*(?:[.$][A-Z]\w*(?=[.$]))*)\.?(?P<rest>.*)", re.DOTALL
)
METHOD = re.compile(r"(?P<method>[\w$]+)(?:[(\[{#].*)?", re.DOTALL)


@dataclass(frozen=True, kw_only=True)
class JvmProject(Project):
    REPORTS: ClassVar[str]

    def unpack_jars(self) -> None:
        for classifier, part in (("sources", "main"), ("test-sources", "test")):
            jar = maven.jar(self.release, self.work / "jars", classifier)
            extract(jar, self.folder / "src" / part)

    def outcomes(self, output: Path, usage: Usage) -> Outcomes:
        for report in self.folder.glob(f"{self.REPORTS}/TEST-*.xml"):
            shutil.copy(report, output)
        return junit.read(sorted(output.glob("TEST-*.xml")), steady_name)

    def keys_of_test(self, test: str) -> list[Hashable]:
        """Reports and runs spell parameters differently, and a display name hides the method."""
        class_name, method = class_and_method(test)
        exact = re.sub(r"\(.*?\)|\{.*?\}", "", test, count=1)
        return [test, exact, (class_name, method) if method else class_name]

    def keys_of_run(self, run: str) -> list[Hashable]:
        class_name, method = class_and_method(run)
        return [run, (class_name, method), class_name]


def steady_name(name: str) -> str:
    """Drop what differs from run to run: an object's address, and TestNG's count of calls."""
    return re.sub(r"\$\$Lambda\S*|@[0-9a-f]{4,8}\b|(?<=\])\(\d+\)$", "", name)


def class_and_method(name: str) -> tuple[str, str | None]:
    if not (parts := TEST_NAME.fullmatch(name)):
        return name, None
    method = METHOD.fullmatch(parts["rest"])
    return parts["class"].replace("$", "."), method["method"] if method else None


@dataclass(frozen=True, kw_only=True)
class MavenProject(JvmProject):
    command: str = "mvn --batch-mode test"
    source_release: bool = False

    BUILD_FOLDERS = ("target",)
    REPORTS = "target/surefire-reports"

    def install(self) -> None:
        downloads = self.work / "jars"
        if self.source_release:
            archive = maven.artifact(self.release, downloads, "zip", "source-release")
            with tempfile.TemporaryDirectory(dir=self.home) as scratch, ZipFile(archive) as zipped:
                zipped.extractall(scratch)
                (root,) = Path(scratch).iterdir()
                root.rename(self.folder)
        else:
            self.unpack_jars()
            shutil.copy(maven.artifact(self.release, downloads, "pom"), self.folder / "pom.xml")


@dataclass(frozen=True, kw_only=True)
class GradleProject(JvmProject):
    command: str = "gradle --no-daemon test"
    framework: str
    leaves_out: list[str] = field(default_factory=list)

    BUILD_FOLDERS = ("build", ".gradle")
    REPORTS = "build/test-results/test"

    def install(self) -> None:
        self.unpack_jars()
        needs = ", ".join(map(repr, self.needs))
        build = GRADLE_BUILD.format(
            needs=needs, leaves_out=self.leaves_out, framework=self.framework
        )
        (self.folder / "build.gradle").write_text(build)
        (self.folder / "settings.gradle").write_text(f"rootProject.name = '{self.name}'\n")
