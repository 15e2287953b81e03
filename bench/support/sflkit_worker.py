"""Take a program through SFLKit as BASHIRI does: instrument, run, build feature vectors.

Usage: python sflkit_worker.py SCRATCH LIBRARY SCRIPT ARGUMENT...

sflkit_driver.py starts this in SFLKit's environment. It prints one line of JSON once the library
is instrumented, then one for each argument.
"""

import compileall
import json
import logging
import os
import resource
import subprocess
import sys
from pathlib import Path
from typing import Any

import sflkit
from sflkit.events.event_file import EventFile
from sflkit.events.mapping import EventMapping
from sflkit.features.handler import EventHandler
from sflkitlib.events import EventType


def cpu() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def instrument(library: str, copy: Path) -> Any:
    config = sflkit.Config.create(
        path=library,
        language="python",
        events=",".join(event.name for event in EventType.events()),
        working=str(copy),
        mapping_path=str(copy.with_name("mapping.json")),
    )
    sflkit.instrument_config(config)
    # Forced, because SFLKit copies the original's bytecode along with everything else.
    compileall.compile_dir(copy, force=True, quiet=2)
    return EventMapping.load(config)


def sparse(vector: Any) -> dict[str, int]:
    """Shift each feature so that "not observed" is 0 and can be left out; trees do not mind."""
    values = vector.get_features().items()
    shifted = ((feature.name, value.value - feature.default().value) for feature, value in values)
    return {name: number for name, number in shifted if number}


def report(**fields: object) -> None:
    print(json.dumps(fields), flush=True)


def main(scratch: str, library: str, script: str, *arguments: str) -> None:
    logging.disable()
    copy, events = Path(scratch, "instrumented"), Path(scratch, "events")
    mapping = instrument(library, copy)
    handler = EventHandler(workers=1)
    env = {**os.environ, "PYTHONPATH": str(copy), "EVENTS_PATH": str(events)}
    report(cpu=cpu())
    for number, argument in enumerate(arguments):
        start = cpu()
        events.write_bytes(b"")
        done = subprocess.run([sys.executable, script, argument], capture_output=True, env=env)
        run = EventFile(events, number, mapping)
        handler.handle(run)
        report(
            cpu=cpu() - start,
            exit=done.returncode,
            stdout=done.stdout.decode(errors="replace"),
            stderr=done.stderr.decode(errors="replace"),
            features=sparse(handler.builder.feature_vectors.pop(run)),
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
