"""Edit a project in place, and print what was done as JSON.

Usage: python -m support.edits < JOB    in an environment with requirements/edits.txt
"""

import json
import sys
from pathlib import Path

from support.edits import c, java, python, rust
from support.edits.plan import EDITS, Job, Target
from support.edits.project import Project

LANGUAGES = {".py": python, ".java": java, ".c": c, ".rs": rust}


def main() -> None:
    job = Job(*json.load(sys.stdin))
    language = LANGUAGES[Path(job.harness).suffix]
    project = Project(Path(job.library), Path(job.harness), Path(job.inputs), language.SUFFIXES)
    counts, hit = {}, []
    for edit in EDITS:
        if edit in job.edits:
            counts[edit] = language.WHOLE[edit](project)
        aimed = [Target(*target) for target in job.targets if target[0] == edit]
        if aimed and edit in language.AIMED:
            hit += language.AIMED[edit](project, aimed)
    print(json.dumps({"counts": counts, "hit": hit}))


if __name__ == "__main__":
    main()
