"""Get a crate's source through cargo, from whichever registry it is set up to use."""

import subprocess
import sys
import tempfile
from pathlib import Path


def write_package(folder: Path, name: str, main: str, dependency: str) -> None:
    """Write a program with one dependency, as a workspace of its own wherever `folder` lies."""
    (folder / "src").mkdir(parents=True)
    (folder / "src/main.rs").write_text(main, encoding="utf-8")
    package = f'[package]\nname = "{name}"\nversion = "0.0.0"\nedition = "2024"\n'
    manifest = f"{package}\n[dependencies]\n{dependency}\n\n[workspace]\n"
    (folder / "Cargo.toml").write_text(manifest, encoding="utf-8")


def source(release: str, work: Path) -> Path:
    """Return the folder of NAME:VERSION, which is fetched unless `work` has it."""
    name, version = release.split(":")
    folder = work / "crates" / f"{name}-{version}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            pin = f'{name} = {{ version = "={version}", default-features = false }}'
            write_package(Path(scratch), "fetch", "", pin)
            vendor = ["cargo", "vendor", "--respect-source-config", "--versioned-dirs"]
            done = subprocess.run(vendor, cwd=scratch, capture_output=True, text=True)
            if done.returncode != 0:
                sys.exit(f"cargo could not fetch {release}: {done.stderr.strip()[-600:]}")
            Path(scratch, "vendor", folder.name).rename(folder)
    return folder
