import asyncio
import threading


def countdown(n):  #? function: (1) = "end", (5) abandoned
    while n:  #? loop: 0 never, 1 once, 1 more
        yield n  #? yield: 5, 1, 4
        n -= 1  #? hits: 2
    return "end"


async def turns(name, count):  #? function: ("short", 1) = "short", ("long", 3) = "long"
    for _ in range(count):  #? loop: 0 never, 1 once, 1 more
        await asyncio.sleep(0)  #? hits: 4
    return name


async def ticks():
    yield 1  #? yield: 1
    return


async def main():
    names = await asyncio.gather(turns("long", 3), turns("short", 1))  #? local: list["long", "short"]
    async for tick in ticks():  #? loop: 0 never, 1 once, 0 more; local: 1
        names.append(tick)


def work(barrier):  #? threads: 3; callers: none, none, none
    barrier.wait()
    for number in range(20_000):  #? branch: 60000 true, 3 false
        number += 1  #? hits: 60000


long, short = countdown(5), countdown(1)
next(long), list(short), next(long), long.close()
asyncio.run(main())
barrier = threading.Barrier(3)
threads = [threading.Thread(target=work, args=[barrier]) for _ in range(3)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
