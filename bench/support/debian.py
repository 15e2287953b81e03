"""Get an upstream source release from Debian, for tests that are published nowhere else."""

import subprocess
import sys
import tempfile
from pathlib import Path


def upstream_tarball(package: str, folder: Path) -> Path:
    """Return the tarball of the source package, which is fetched unless `folder` has it.

    apt gets lists of its own, so this needs no root and changes nothing on the system.
    """
    pattern = f"{package}_*.orig.tar.*"
    if not any(folder.glob(pattern)):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            state = Path(scratch)
            (state / "lists/partial").mkdir(parents=True)
            (state / "parts").mkdir()
            (state / "sources.list").write_text(source_line())
            apt = ["apt-get", "-qq", f"-oDir::Cache={state}", f"-oDir::State::Lists={state}/lists"]
            apt += [f"-oDir::Etc::SourceList={state}/sources.list"]
            apt += [f"-oDir::Etc::SourceParts={state}/parts"]
            subprocess.run([*apt, "update"], check=True)
            subprocess.run([*apt, "source", "--tar-only", package], cwd=folder, check=True)
    return max(folder.glob(pattern))


def source_line() -> str:
    """Return apt's line for the sources of the release that this system installs from."""
    form = "deb-src $(REPO_URI) $(RELEASE) main"
    query = ["apt-get", "indextargets", "--format", form, "Label: Debian", "Component: main"]
    if not (lines := subprocess.check_output(query, text=True).splitlines()):
        sys.exit("apt knows no Debian archive: this needs Debian, after `apt-get update`")
    return min(lines, key=len) + "\n"  # the release itself, not its -updates or -backports
