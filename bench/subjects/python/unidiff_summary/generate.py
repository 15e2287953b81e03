"""Draw git diffs."""

import random

PREFIXES = [("a/", "b/"), ("src://", "dst://"), ("i/", "w/"), ("", "")]
PATHS = "README.md setup.cfg src/app.py src/util/io.py docs/index.md tests/test_app.py".split()
PATHS += "Makefile web/main.css docs/user-guide.md data/list_2.csv".split()
SPACED_PATHS = ["docs/user guide.md", "My Project/main.c", "notes/to do list.txt", "Read Me.txt"]
LINES = ["import os", "", "count = 0", "    return total", "# Usage", "see the guide", "}", "end"]


def hunk(rng: random.Random, start: int, signs: str) -> list[str]:
    old, new = len(signs) - signs.count("+"), len(signs) - signs.count("-")
    header = f"@@ -{start if old else 0},{old} +{start if new else 0},{new} @@"
    return [header, *(sign + rng.choice(LINES) for sign in signs)]


def change(rng: random.Random, path: str, prefixes: tuple[str, str]) -> list[str]:
    kind = rng.choices(["edit", "add", "delete", "rename", "chmod"], [10, 2, 2, 2, 1])[0]
    if kind == "add" and " " in path and prefixes[0] != "a/":
        kind = "edit"  # Here the buggy release raises an error, which is not silent.
    new_path = f"old/{path}" if kind == "rename" else path
    source, target = prefixes[0] + path, prefixes[1] + new_path
    lines = [f"diff --git {source} {target}"]
    if kind == "chmod":
        return [*lines, "old mode 100644", "new mode 100755"]
    if kind == "rename":
        return [*lines, "similarity index 100%", f"rename from {path}", f"rename to {new_path}"]
    before, after = (f"{rng.getrandbits(28):07x}" for _ in range(2))
    if kind == "add":
        lines += ["new file mode 100644", f"index 0000000..{after}"]
        source, body = "/dev/null", hunk(rng, 1, "+" * rng.randint(1, 4))
    elif kind == "delete":
        lines += ["deleted file mode 100644", f"index {before}..0000000"]
        target, body = "/dev/null", hunk(rng, 1, "-" * rng.randint(1, 4))
    else:
        lines.append(f"index {before}..{after} 100644")
        signs = "".join(rng.choices(["-", "+", "-+", "-++", "+ -"], k=rng.randint(1, 2)))
        body = hunk(rng, rng.randint(1, 90), f" {signs} ")
    for mark, name in (("---", source), ("+++", target)):
        lines.append(f"{mark} {name}" + ("\t" if " " in name else ""))
    return lines + body


def make(rng: random.Random) -> str:
    """Names with spaces get only the prefixes under which the fixed release reads them right."""
    prefixes = rng.choices(PREFIXES, [5, 4, 1, 1])[0]
    paths = PATHS + SPACED_PATHS if prefixes in PREFIXES[:2] else PATHS
    chosen = sorted(rng.sample(paths, rng.randint(1, 3)))
    return "\n".join(line for path in chosen for line in change(rng, path, prefixes))
