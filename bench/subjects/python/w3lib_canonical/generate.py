"""Draw lists of URLs."""

import random

HOSTS = (
    "example.com www.example.org Shop.Example.com EXAMPLE.NET api.test Files.Example.org".split()
)
USERS = "anna bob deploy guest ci-bot reader42 anonymous Admin JSmith".split()
PASSWORDS = "secret letmein 1234 pass-word x9k2 guest Winter24 aB3dE".split()
SEGMENTS = ["docs", "Images", "v2", "a b", "caf%c3%a9", "index.html", "~anna", "Report.PDF", "2024"]
PARAMETERS = ["q=Shoes", "page=2", "sort=", "lang=en", "id=17", "tag=a+b", "next=%2fhome", "Ref=X"]


def url(rng: random.Random) -> str:
    login = ""
    if rng.random() < 0.3:
        login = rng.choice(USERS) + rng.choice(["", ":" + rng.choice(PASSWORDS)]) + "@"
    scheme = rng.choice(["http", "https", "https", "ftp", "HTTP"])
    port = rng.choice(["", "", "", "", ":8080", ":443", ":"])
    path = "".join("/" + segment for segment in rng.sample(SEGMENTS, rng.randint(0, 3)))
    query = "&".join(rng.sample(PARAMETERS, rng.choice([0, 0, 1, 2, 3])))
    fragment = rng.choice(["", "", "", "#top", "#Section-2"])
    return f"{scheme}://{login}{rng.choice(HOSTS)}{port}{path}{query and '?' + query}{fragment}"


def make(rng: random.Random) -> str:
    return "\n".join(url(rng) for _ in range(rng.randint(2, 3)))
