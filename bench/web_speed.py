"""Measure what recording requests to FastAPI costs, beside a plain replay in one process.

Example: python bench/web_speed.py target/release/runsayer target/bench

The plain replay uses FastAPI's test client. runsayer replays the same HAR file to uvicorn, into a
new store. Each request has a cookie and a token of its own. Times are of whole commands, with all
their processes, and are the medians of alternating rounds.
"""

import json
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from support import cli, peers
from support.markdown import print_machine, print_table, times
from support.meter import Usage, measure

APPLICATION = Path(__file__).parent / "workloads/web_orders.py"


def request(dice: random.Random, number: int) -> dict[str, Any]:
    headers = {
        "Authorization": f"Bearer {dice.getrandbits(96):024x}",
        "Cookie": f"session={dice.getrandbits(96):024x}",
        "Content-Type": "application/json",
    }
    result: dict[str, Any] = {"headers": [{"name": k, "value": v} for k, v in headers.items()]}
    url = "https://shop.example/orders"
    if number % 2:
        rest = f"/{dice.randrange(number)}" if number % 4 == 1 else f"?least={dice.randrange(9000)}"
        return {**result, "method": "GET", "url": url + rest}
    items = dice.choices(["tea", "mug", "pot", "tin", "cup"], [9, 9, 9, 9, 1], k=dice.randint(1, 5))
    lines = [{"item": item, "quantity": dice.randint(1, 14)} for item in items]
    text = json.dumps({"lines": lines, "coupon": dice.choice(["", "TEN"])})
    return {**result, "method": "POST", "url": url, "postData": {"text": text}}


def write_har(path: Path, entries: list[dict[str, Any]]) -> None:
    path.write_text(json.dumps({"log": {"entries": entries}}), encoding="utf-8")


def checked(command: list[str], folder: Path) -> Usage:
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    usage = measure(command, environment, folder)
    if usage.exit:
        sys.exit(f"{command[0]} exited {usage.exit}: {usage.stderr[-600:]}")
    return usage


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--requests", type=int, default=300)
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    python, dice = str(peers.environment("web", args.work)), random.Random(0)
    entries = [{"request": request(dice, number)} for number in range(args.requests)]

    with tempfile.TemporaryDirectory() as scratch:
        folder, rounds = Path(scratch), []
        shutil.copy(APPLICATION, folder)
        write_har(folder / "traffic.har", entries)
        server = [python, "-m", "uvicorn", "web_orders:app", "--port", "{port}"]
        # The first round fills the caches of both, and does not count.
        for number in range(args.repeats + 1):
            store = cli.Store(args.runsayer, folder / f"store-{number}")
            plain = checked([python, APPLICATION.name, "traffic.har"], folder)
            record = store.command("record", "--inputs", "traffic.har", "--", *server)
            rounds.append((plain, checked(record, folder)))

        for entry, line in zip(entries, plain.stdout.splitlines(), strict=True):
            status, body = json.loads(line)
            content = {"mimeType": "application/json", "text": json.dumps(body)}
            entry["response"] = {"status": status, "content": content}
        write_har(folder / "plain.har", entries)
        store.call("label", "--reference", folder / "plain.har")
        same = sum(run["label"] == "pass" for run in store.ask("runs"))

    wall = [median(usage.wall for usage in side) for side in zip(*rounds[1:], strict=True)]
    cpu = [median(usage.cpu for usage in side) for side in zip(*rounds[1:], strict=True)]
    rows = [
        [name, f"{plain_s:.2f} s", f"{recorded_s:.2f} s", times(recorded_s / plain_s)]
        for name, (plain_s, recorded_s) in [("Wall time", wall), ("CPU time", cpu)]
    ]
    print_machine()
    caption = f"{same} of {args.requests} runs have the response of the plain replay."
    print_table([f"{args.requests} requests", "Plain", "Recorded", "Ratio"], rows, caption)


if __name__ == "__main__":
    main()
