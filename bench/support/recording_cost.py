"""What one `runsayer record` costs, with its cache of rewritten modules cold and then warm."""

import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from support.cli import Store
from support.meter import Usage, measure
from support.program import Behaviour, on_all_cores


class Cost(NamedTuple):
    cpu: float
    wall: float
    peak: int  # bytes resident in the runsayer process
    stored: int  # bytes in the store


def measure_recording(
    store: Store, words: Sequence[object], env: Mapping[str, str], cwd: Path | None = None
) -> Usage:
    """runsayer's cache lies beside the store, so it is cold for the first store in a folder."""
    cache = {"XDG_CACHE_HOME": str(store.folder.with_name("cache"))}
    usage = measure(store.command(*words), {**env, **cache}, cwd)
    if usage.exit != 0:
        sys.exit(f"record exited {usage.exit}: {usage.stderr.strip()[-600:]}")
    return usage


def cold_and_warm(
    tool: Path, words: Sequence[object], env: Mapping[str, str], plain: dict[str, Behaviour]
) -> tuple[Cost, Cost]:
    """Record into two new stores. A time counts only if the runs behaved as `plain` did."""
    with tempfile.TemporaryDirectory() as scratch:

        def record(name: str) -> Cost:
            store = Store(tool, Path(scratch, name))
            usage = measure_recording(store, words, env)
            cost = Cost(usage.cpu, usage.wall, usage.peak, store.size())
            whole = {row["run"] for row in store.ask("runs") if row["complete"]}
            if missing := sorted(plain.keys() - whole):
                sys.exit(f"record left {len(missing)} runs missing or incomplete: {missing[0]}")
            # halves.py compares every run; a few show that this recording did the work.
            if changed := changed_runs(store, dict(list(plain.items())[::40])):
                sys.exit(f"recording changed the behaviour of {', '.join(changed)}")
            return cost

        return record("cold"), record("warm")


def changed_runs(store: Store, plain: dict[str, Behaviour]) -> list[str]:
    """Return the runs whose recorded stdout or exit status differs from the unrecorded one."""

    def changed(run: str) -> bool:
        shown = store.ask("show", run)
        return Behaviour(shown["exit"], shown["stdout"]) != plain[run]

    return [
        run for run, differs in zip(plain, on_all_cores(changed, plain), strict=True) if differs
    ]
