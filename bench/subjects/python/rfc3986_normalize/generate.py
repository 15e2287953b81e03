"""Draw lists of URIs."""

import random

SCHEMES = ["https", "https", "http", "HTTP", "ftp", "git+ssh"]
HOSTS = ["example.org", "WWW.Example.COM", "docs.example.net", "192.0.2.7", "[2001:DB8::1]"]
USERS = ["anna", "ci-bot", "team~ops", "guest%40corp"]
SEGMENTS = "docs api v2 users 2021 img . .. index.html my_notes release-1.4 search".split()
ODD_SEGMENTS = ["~anna", "notes.txt~", "HEAD~2", "%7ebob", "%7Ekim", "café", "my file", "a%2fb"]
ODD_SEGMENTS += ["100%", "c++", "@scope", "wow!", "a|b", "(draft)", "v1^2", "a;v=2"]
PAIRS = "page=2 sort=-date lang=en q=a+b id=17 tag=x,y next=%2fhome".split()
ODD_PAIRS = ["version=~1.2", "range=3~9", "q=naïve", "q=two words", "ids[]=4", "dir=%7e", "f={a}"]
FRAGMENTS = ["top", "section-2", "L10", "/settings", "!/inbox", ":~:text=hello", "part 2"]


def uri(rng: random.Random) -> str:
    text = ""
    if rng.random() < 0.85:
        user = rng.choice(USERS) + "@" if rng.random() < 0.12 else ""
        port = rng.choice(["", "", "", ":80", ":8443"])
        text = f"{rng.choice(SCHEMES)}://{user}{rng.choice(HOSTS)}{port}"
    for _ in range(rng.randint(0 if text else 1, 4)):
        text += "/" + rng.choice(ODD_SEGMENTS if rng.random() < 0.16 else SEGMENTS)
    if rng.random() < 0.4:
        pools = rng.choices([PAIRS, ODD_PAIRS], [5, 1], k=rng.randint(1, 3))
        text += "?" + "&".join(rng.choice(pool) for pool in pools)
    if rng.random() < 0.15:
        text += "#" + rng.choice(FRAGMENTS)
    return text


def make(rng: random.Random) -> str:
    return "\n".join(uri(rng) for _ in range(rng.randint(1, 4)))
