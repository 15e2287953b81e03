import asyncio
import contextlib
import io
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor


def note(value):
    return value


def total(qty, *extras, **options):
    options.pop("quiet", None)
    if qty < 0:
        raise ValueError(f"bad {qty}")
    if qty == 7:
        print("lucky")
        sys.stdout.flush()
        sys.stdout.buffer.write(b"indeed\n")
        print("seven", file=sys.stderr)
        with contextlib.redirect_stdout(io.StringIO()):
            print("not printed")
    if qty == 13:
        os.abort()
    if qty == 14:
        time.sleep(600)
    return total(qty - 100) + 90 if qty > 100 else qty


class Cart:
    def __init__(self):
        self.owner, self.items = "ann", []

    def add(self, item):
        self.items.append(item)
        return len(self.items)


def inner(start):
    yield note(start + 1)


def count(start):
    try:
        yield note(start)
        yield from inner(start)
    finally:
        note(start + 2)


async def fetch(start):
    async def part(value):
        await asyncio.sleep(0)
        return note(value)

    note(start)
    await asyncio.gather(part(start + 1))
    return await asyncio.to_thread(note, start + 2)


async def stream(start):
    for value in range(start, start + 3):
        await asyncio.sleep(0)
        yield note(value)


def work(start, barrier):
    for value in (start, start + 1):
        barrier()
        note(value)
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(note, start + 2).result()


def digits(qty):
    found = 0
    for digit in str(qty):
        found += digit == "9"
    if qty == 5001:
        found = note(found)
    elif qty == 5002:
        print(found)
    elif qty == 5003:
        found = sum([part for part in (found, 1)])
    elif qty == 5004:
        found = digits(found)
    elif qty == 5005:
        found = found // 0
    elif qty == 5006:
        while found < 300:
            found += 1
    elif qty == 5007:
        return -0.5
    return found
