"""Draw URLs."""

import random

HOSTS = ["example.com", "api.example.org", "shop.example.net:8443", "maps.example.com"]
SEGMENTS = "v1 search items users 42 index.html a%20b cars;color=red cart;jsessionid=9F2".split()
KEYS = "q page sort ids lang filter type at".split()
WORDS = "red blue name asc en 7 19 204 text 51.5".split()


def parameter(rng: random.Random, key: str) -> str:
    if rng.random() < 0.08:
        return key + rng.choice(["", "="])
    joiner = rng.choice([",", ",", "+", "%20", ":", "%3B", "%26", ";", ";"])
    return f"{key}={joiner.join(rng.sample(WORDS, rng.choice([1, 1, 2, 2, 3])))}"


def query(rng: random.Random, size: int) -> str:
    return "&".join(parameter(rng, key) for key in rng.choices(KEYS, k=size))


def make(rng: random.Random) -> str:
    path = "/".join(rng.sample(SEGMENTS, rng.randint(0, 3)))
    url = f"{rng.choice(['http', 'https'])}://{rng.choice(HOSTS)}/{path}"
    if rng.random() < 0.9:
        url += "?" + query(rng, rng.randint(1, 3))
    if rng.random() < 0.25:
        url += "#" + rng.choice(["top", "section-2", "/view?" + query(rng, 1)])
    return url
