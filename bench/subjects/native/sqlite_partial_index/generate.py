"""Draw SQL that fills, indexes and queries a table."""

import random

SUFFIX = ".sql"
COLUMNS = "a b c".split()
TYPES = ["", " INTEGER", " INTEGER", " TEXT", " REAL"]
VALUES = "0 1 1 2 3 -1 7 2.5 'x' 'y'".split()
COMPARISONS = "= <> < >= IS".split()
# Each gives the same rows in the same order, whichever index the planner takes.
QUERIES = [
    "SELECT * FROM t WHERE {} ORDER BY id;",
    "SELECT id FROM t WHERE {} ORDER BY id DESC LIMIT 3;",
    "SELECT count(*) FROM t WHERE {};",
    "SELECT count(b), max(id) FROM t WHERE {};",
    "DELETE FROM t WHERE {}; SELECT id FROM t ORDER BY id;",
    "UPDATE t SET c = 9 WHERE {}; SELECT changes();",
]


def row(rng: random.Random, null_share: float) -> str:
    values = ("NULL" if rng.random() < null_share else rng.choice(VALUES) for _ in COLUMNS)
    return f"({', '.join(values)})"


def column(rng: random.Random, favourite: str) -> str:
    return favourite if rng.random() < 0.75 else rng.choice(COLUMNS)


def term(rng: random.Random, favourite: str) -> str:
    value, other = rng.sample(VALUES, 2)
    tests = {
        f"IS NOT {value}": 9,
        f"{rng.choice(COMPARISONS)} {value}": 5,
        "IS NULL": 1,
        "IS NOT NULL": 1,
        f"IN ({value}, {other})": 1,
        f"BETWEEN {value} AND {other}": 1,
    }
    return f"{column(rng, favourite)} {rng.choices(list(tests), list(tests.values()))[0]}"


def condition(rng: random.Random, favourite: str) -> str:
    first, second = term(rng, favourite), term(rng, rng.choice(COLUMNS))
    forms = [first, f"{first} AND {second}", f"{first} OR {second}", f"NOT ({first})"]
    return rng.choices(forms, [12, 4, 2, 1])[0]


def index(rng: random.Random, name: str, favourite: str) -> str:
    keys = ", ".join(rng.sample(COLUMNS, rng.choice([1, 1, 2])))
    tests = ["IS NOT NULL", "IS NULL", f"> {rng.choice(VALUES)}"]
    where = f" WHERE {column(rng, favourite)} {rng.choices(tests, [8, 1, 1])[0]}"
    return f"CREATE INDEX {name} ON t({keys}){where if rng.random() < 0.85 else ''};"


def make(rng: random.Random) -> str:
    favourite, null_share = rng.choice(COLUMNS), rng.choice([0.1, 0.25, 0.4])
    columns = ", ".join(name + rng.choice(TYPES) for name in COLUMNS)
    rows = ", ".join(row(rng, null_share) for _ in range(rng.randint(3, 10)))
    setup = [f"INSERT INTO t(a, b, c) VALUES {rows};"]
    setup += [index(rng, f"i{number}", favourite) for number in range(rng.choice([1, 1, 2]))]
    rng.shuffle(setup)
    queries = [
        rng.choice(QUERIES).format(condition(rng, favourite)) for _ in range(rng.randint(1, 2))
    ]
    return "\n".join([f"CREATE TABLE t(id INTEGER PRIMARY KEY, {columns});", *setup, *queries])
