"""See whether `explain` names the cause of flaky tests, in Python and in Java.

Example: python bench/flaky.py target/release/runsayer target/bench

The subjects mark the lines where chance comes in. A cause is named when the first difference that
`explain` gives is on one of its lines.
"""

import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from support import cli, maven, peers
from support.cli import Store
from support.markdown import print_table

IN_PYTHON, IN_JAVA = cli.SUBJECTS / "python/flaky_shop", cli.SUBJECTS / "jvm/flaky_shop"
CAUSES = ("hash order", "a random seed", "the clock", "shared state", "a thread race")
JUNIT = "org.junit.platform:junit-platform-console-standalone:1.11.4"


def letters(text: str) -> str:
    return re.sub("[^a-z]", "", text.lower())


def row(language: str, cause: str, flaky: list[dict[str, Any]]) -> list[object]:
    tests = [test for test in flaky if letters(test["test"]).endswith(letters(cause))]
    if not tests or not tests[0]["differences"]:
        return [language, cause, "", "no difference" if tests else "did not flake", "no"]
    first = tests[0]["differences"][0]["when"][0]
    is_named = any(site["source"].endswith(f"cause: {cause}") for site in first["sites"])
    return [language, cause, len(tests[0]["failing"]), first["says"], "yes" if is_named else "no"]


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--repeat", type=int, default=40)
    args = parser.parse_args()
    python, junit = peers.environment("flaky", args.work), maven.jar(JUNIT, args.work / "jars")
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        classes, source = Path(scratch, "classes"), IN_JAVA / "src"
        javac = ["javac", "-g", "-Xlint:all", "-Werror", "-cp", junit, "-d", classes]
        subprocess.run([*map(str, [*javac, *IN_JAVA.rglob("*.java")])], check=True)
        pytest = [python, "-B", "-m", "pytest", "-p", "no:cacheprovider", "--random-order"]
        launcher = ["java", "-jar", junit, "execute", "-cp", classes, "-c", "ShopTest"]
        suites = {"Python": (IN_PYTHON, pytest), "Java": (source, launcher)}
        for language, (folder, command) in suites.items():
            store = Store(args.runsayer, Path(scratch, language))
            store.call("record", "--repeat", args.repeat, "--", *command, cwd=folder)
            cli.progress(store.call("explain"))
            rows += [row(language, cause, store.ask("explain")["flaky"]) for cause in CAUSES]
    print_table(
        ["Language", "Cause", "Failures", "The first difference", "Named"],
        rows,
        f"From {args.repeat} attempts at each test.",
    )


if __name__ == "__main__":
    main()
