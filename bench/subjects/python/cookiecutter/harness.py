"""Make a project from a template, and accept the default at every prompt.

The input has the command's options on its first line, and cookiecutter.json on its second. Each
further line is a hook, such as `pre echo hello` or `post exit 3`.
"""

import contextlib
import io
import sys
import tempfile
from pathlib import Path

import backdate  # noqa: F401
import jinja2_time  # noqa: F401 (cookiecutter would import it late, and so again in every fork)
from cookiecutter.cli import main


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


options, variables, *hooks = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
sys.stdin = io.StringIO("\n" * 20)

with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
    tempfile.tempdir = scratch  # cookiecutter leaves a copy of each hook there
    template = Path("template")
    write(template / "cookiecutter.json", variables)
    write(template / "{{cookiecutter.repo_name}}/README", "{{ cookiecutter.project_name }}\n")
    for number, hook in enumerate(hooks):
        when, command, argument = hook.split(" ", 2)
        script = f'#!/bin/sh\n{command} "{argument}"\n'
        write(template / f"hooks/{when}_gen_project.{number}", script)
    main([*options.split(), str(template)])
