"""Draw IPv4 and IPv6 networks."""

import random

SITES = ["2001:db8::", "2001:db8:ac10::", "fe80::", "fd12:3456:789a::", "ff02::"]
EMBEDDINGS = ["::", "::", "::", "::ffff:", "64:ff9b::", "::1:"]


def dotted(rng: random.Random) -> str:
    head = rng.choice([[10], [172, 16], [192, 168], [198, 51, 100], [rng.randint(1, 223)]])
    return ".".join(map(str, head + [rng.randrange(256) for _ in range(4 - len(head))]))


def groups(rng: random.Random, count: int) -> str:
    return ":".join(f"{rng.getrandbits(rng.choice([4, 8, 16])):x}" for _ in range(count))


def make(rng: random.Random) -> str:
    kind = rng.random()
    if kind < 0.3:
        return f"{dotted(rng)}/{rng.randint(8, 32)}"
    if kind < 0.55:
        length = rng.choice([32, 48, 56, 64, 64, 96, 112, 120, 127, 128])
        return f"{rng.choice(SITES)}{groups(rng, rng.randint(1, 4))}/{length}"
    tail = dotted(rng) if rng.random() < 0.6 else groups(rng, rng.randint(1, 3))
    return f"{rng.choice(EMBEDDINGS)}{tail}/{rng.randint(84, 128)}"
