"""Get jars through Maven, from whichever repository it is set up to use."""

import subprocess
import sys
import tempfile
from pathlib import Path

MVN = ("mvn", "--batch-mode")
COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"
JACOCO = "org.jacoco:org.jacoco.agent:0.8.14"


def call(folder: Path, *words: str) -> None:
    done = subprocess.run([*MVN, "--quiet", *words], cwd=folder, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"mvn {' '.join(words)} failed: {(done.stdout + done.stderr)[:1500]}")


def artifact(release: str, folder: Path, extension: str, classifier: str = "") -> Path:
    """Return a file of GROUP:ARTIFACT:VERSION, which is fetched unless `folder` has it."""
    _, name, version = release.split(":")
    path = folder / ("-".join(filter(None, [name, version, classifier])) + f".{extension}")
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        coordinates = ":".join(filter(None, [release, extension, classifier]))
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            call(Path(scratch), COPY, f"-Dartifact={coordinates}", f"-DoutputDirectory={scratch}")
            Path(scratch, path.name).rename(path)
    return path


def jar(release: str, folder: Path, classifier: str = "") -> Path:
    return artifact(release, folder, "jar", classifier)


def jar_with_sources(release: str, folder: Path) -> Path:
    """Return the jar, with NAME-sources.jar beside it, where runsayer looks for it."""
    jar(release, folder, "sources")
    return jar(release, folder)


def jacoco_option(work: Path, includes: str, data: Path) -> str:
    """Return the JVM option that measures the coverage of the classes that match `includes`."""
    agent = jar(JACOCO, work / "jars", "runtime")
    return f"-javaagent:{agent}=includes={includes},destfile={data},append=false"
