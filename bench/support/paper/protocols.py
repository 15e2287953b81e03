"""Our protocol machines. As in the paper, a session fails when it ends in no accepting state."""

import random
import runpy
import sys
from pathlib import Path

from support.cli import SUBJECTS, Store
from support.paper.subject import Row, Subject, write_rows
from support.program import repeatable_env
from support.steps import step

SOURCE = SUBJECTS / "python/protocols/protocols.py"
SESSIONS = 1000
SLIP = 0.03  # how often a message is any of the protocol's, and not one that fits
ROWS = {
    "bgp": Row("BGP", "5%", (0.99, 0.99, 0.99)),
    "ftp": Row("FTP", "10%", (0.99, 0.99, 0.98)),
    "rlogin": Row("Rlogin", "10%", (0.97, 0.96, 0.99)),
    "telnet": Row("Telnet", "10%", (0.98, 0.96, 0.95)),
}


def sessions(protocol: str) -> dict[str, str]:
    """Return distinct random walks, each with its verdict."""
    machine, rng, found = runpy.run_path(str(SOURCE)), random.Random(protocol), dict[str, str]()
    accepting, moves = machine["MACHINES"][protocol]
    alphabet = sorted({message for each in moves.values() for message in each})
    while len(found) < SESSIONS:
        state, messages = machine["START"], list[str]()
        for _ in range(rng.randint(3, 20)):
            fits = state in moves and rng.random() > SLIP
            messages.append(rng.choice(sorted(moves[state]) if fits else alphabet))
            state = machine["step"](protocol, state, messages[-1])
            if state not in moves:
                break
        found[" ".join(messages)] = "pass" if state in accepting else "fail"
    return found


def subject(tool: Path, work: Path, protocol: str) -> Subject:
    folder, verdicts = work / protocol, sessions(protocol)
    store, inputs, labels = Store(tool, folder / "store"), folder / "in.jsonl", folder / "out.csv"

    def record() -> None:
        folder.mkdir(parents=True)
        write_rows(
            inputs, ({"id": f"s{at}", "session": session} for at, session in enumerate(verdicts))
        )
        rows = (f"s{at},{verdict}\n" for at, verdict in enumerate(verdicts.values()))
        labels.write_text("run,verdict\n" + "".join(rows))
        options = ["--source", SOURCE, "--inputs", inputs, "--id", "id"]
        command = [sys.executable, SOURCE, protocol, "{session}"]
        store.call("record", *options, "--", *command, env=repeatable_env())
        store.call("label", "--from", labels)

    step(folder, (SOURCE.read_bytes(), verdicts), record)
    return Subject(ROWS[protocol], store)
