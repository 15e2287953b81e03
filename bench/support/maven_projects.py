"""Lay out published libraries and their tests as Maven projects, compiled and ready to run."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from string import Template
from zipfile import ZipFile

from support import debian, maven
from support.java import REPEATABLE
from support.steps import step

POM = Path(__file__).with_name("suite_pom.xml")
DEPENDENCY = (
    "    <dependency><groupId>{}</groupId><artifactId>{}</artifactId>"
    "<version>{}</version><scope>{}</scope></dependency>"
)
LANG = "org.apache.commons:commons-lang3:3.17.0"


@dataclass(frozen=True)
class Project:
    group: str  # the real one, so that Maven drops a dependency on a published release of it
    name: str
    package: str
    unpack: Callable[[Path, Path], str]  # fills `src` from the downloads; returns the version
    dependencies: tuple[str, ...]  # GROUP:ARTIFACT:VERSION:SCOPE
    jvm_options: tuple[str, ...]
    tests: str  # Surefire's pattern
    quick_test: str

    def pom(self) -> str:
        return Template(POM.read_text()).substitute(
            group=self.group,
            name=self.name,
            jvm_options=" ".join(self.jvm_options),
            dependencies="\n".join(
                DEPENDENCY.format(*release.split(":")) for release in self.dependencies
            ),
            tests=self.tests,
        )

    def prepare(self, work: Path) -> tuple[Path, str]:
        """Return the project's folder and version. It then runs offline and compiles nothing."""
        folder = work / "suites" / self.name

        def build() -> None:
            version = self.unpack(folder / "src", work / "jars")
            (folder / "version").write_text(version)
            (folder / "pom.xml").write_text(self.pom())
            # Surefire fetches its JUnit provider only when a test runs.
            maven.call(folder, "test", f"-Dtest={self.quick_test}")

        step(folder, self.pom(), build)
        return folder, (folder / "version").read_text()


def extract(jar: Path, root: Path) -> None:
    """Put the jar's sources in `root`/java and its resources in `root`/resources."""
    with ZipFile(jar) as archive:
        for name in archive.namelist():
            is_metadata = name.startswith("META-INF/") and "/services/" not in name
            if not is_metadata and not name.endswith(("/", ".class")):
                archive.extract(name, root / ("java" if name.endswith(".java") else "resources"))


def unpack_lang(src: Path, downloads: Path) -> str:
    extract(maven.jar(LANG, downloads, "sources"), src / "main")
    extract(maven.jar(LANG, downloads, "test-sources"), src / "test")
    return LANG.rpartition(":")[2]


def unpack_joda(src: Path, downloads: Path) -> str:
    """Maven Central lacks Joda-Time's tests. Its jar saves compiling the time zones."""
    tarball = debian.upstream_tarball("libjoda-time-java", downloads)
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["tar", "xf", tarball, "--strip-components=1"], cwd=scratch, check=True)
        for part in ("main/java", "test"):
            shutil.copytree(Path(scratch, "src", part), src / part)
    version = tarball.name.partition("_")[2].partition(".orig")[0]
    extract(maven.jar(f"joda-time:joda-time:{version}", downloads), src / "main")
    return version


COMMONS_LANG = Project(
    group="org.apache.commons",
    name="commons-lang3",
    package="org.apache.commons.lang3",
    unpack=unpack_lang,
    dependencies=(
        "org.junit.jupiter:junit-jupiter:5.11.0:test",
        "org.junit-pioneer:junit-pioneer:1.9.1:test",
        "org.apache.commons:commons-text:1.12.0:test",
        "org.hamcrest:hamcrest:3.0:test",
        "org.easymock:easymock:5.4.0:test",
        "org.openjdk.jmh:jmh-core:1.37:test",
        "com.google.code.findbugs:jsr305:3.0.2:test",
    ),
    jvm_options=(
        *REPEATABLE,
        "-Xmx512m",
        *(
            f"--add-opens java.base/java.{package}=ALL-UNNAMED"
            for package in ("lang", "lang.reflect", "util")
        ),
    ),
    tests="**/*Test.java",
    quick_test="BitFieldTest",
)
JODA_TIME = Project(
    group="joda-time",
    name="joda-time",
    package="org.joda.time",
    unpack=unpack_joda,
    dependencies=("org.joda:joda-convert:1.9.2:compile", "junit:junit:3.8.2:test"),
    jvm_options=(*REPEATABLE, "-Djava.locale.providers=COMPAT"),
    tests="**/TestAllPackages.java",
    quick_test="TestDays",
)
PROJECTS = {project.name: project for project in (COMMONS_LANG, JODA_TIME)}
