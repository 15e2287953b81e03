"""Draw an address range followed by addresses and networks."""

import random
from ipaddress import IPv4Address, IPv6Address


def make(rng: random.Random) -> str:
    address: type[IPv4Address | IPv6Address]
    if rng.random() < 0.7:
        address, width = IPv4Address, 32
        site = int(address(rng.choice(["10.0.0.0", "10.64.0.0", "172.16.0.0", "192.168.0.0"])))
    else:
        address, width = IPv6Address, 128
        site = int(address(rng.choice(["2001:db8::", "2001:db8:a:1::", "fd00:12::"])))
    bits = rng.randint(3, 8)
    block = 1 << bits
    aligned = site + block * rng.randint(4, 200)
    first = aligned + rng.choice([0, 0, 0, 1, 2])
    last = aligned + block * rng.randint(1, 6) - 1 + rng.choice([0, 0, 0, -1, -1, 1, 2, 5])
    lines = [f"{address(first)} {address(last)}"]
    for _ in range(rng.randint(2, 5)):
        value = rng.choice(
            [first, last, *(rng.randint(first - block, last + block) for _ in range(4))]
        )
        if rng.random() < 0.3:
            lines.append(str(address(value)))
        else:
            host_bits = bits + rng.randint(-2, 1)
            lines.append(f"{address(value >> host_bits << host_bits)}/{width - host_bits}")
    return "\n".join(lines)
