"""Draw a failing or a passing input for each bug, with the odds that Tests4Py's generators have.

Only where a comment says so do the odds differ.
"""

import json
import keyword
import string
from collections.abc import Callable, Sequence
from functools import partial
from random import Random

WORD = string.ascii_letters + string.digits + "_"
KEYS = ("foo", "bar", "bla", "da")


def coin(rng: Random) -> bool:
    return rng.random() < 0.5


def repeated(rng: Random, item: Callable[[], str], separator: str = "") -> str:
    """Join one item or more, each further one half as likely, as a grammar fuzzer does."""
    items = [item()]
    while coin(rng):
        items.append(item())
    return separator.join(items)


def word(rng: Random, alphabet: str = WORD) -> str:
    return repeated(rng, partial(rng.choice, alphabet))


def some(rng: Random, items: Sequence[str], least: int = 0) -> list[str]:
    return rng.sample(items, rng.randint(least, len(items)))


def shuffled(rng: Random, items: list[str]) -> list[str]:
    return rng.sample(items, len(items))


def middle(rng: Random, failing: bool) -> str:
    """Passing numbers are in rising order: Tests4Py sorts them, and never gets to shuffle them."""
    low, median, high = sorted(rng.sample(range(-9999, 10000), 3))
    return f"{median}\n{low}\n{high}\n" if failing else f"{low}\n{median}\n{high}\n"


def variable_names(rng: Random) -> str:
    def name() -> str:
        kinds = (string.ascii_letters, string.digits, "_")
        rest = repeated(rng, lambda: rng.choice(rng.choice(kinds)))[1:]
        drawn = rng.choice(string.ascii_letters) + rest
        return name() if keyword.iskeyword(drawn) else drawn

    return repeated(rng, partial(repeated, rng, name, "."), ",")


def snoop_options(rng: Random, letters: list[str], to_file: bool) -> str:
    def conversion() -> str:
        """Where Tests4Py has `int`, this has `hex`: the fixed release needs a string."""
        kind = rng.choice(["int", "str", "float", "bool"])
        return f"{kind}={rng.choice(['repr', 'str', 'hex'])}"

    values = {
        "o": "test.log" if to_file else "",
        "v": variable_names(rng),
        "w": variable_names(rng),
        "d": str(rng.randint(1, 5)),
        "p": word(rng),
        "c": repeated(rng, conversion, ","),
    }
    if "O" in letters and not (to_file and "o" in letters):
        letters.remove("O")  # only a file can be overwritten
    return " ".join(f"-{letter}{values.get(letter, '')}" for letter in shuffled(rng, letters))


def pysnooper_2(rng: Random, failing: bool) -> str:
    return snoop_options(rng, some(rng, "odwpOT") + ["c"] * failing, to_file=coin(rng))


def pysnooper_3(rng: Random, failing: bool) -> str:
    letters = ["o", *some(rng, "dvp")] if failing else some(rng, "odvp")
    return snoop_options(rng, letters, to_file=failing)


def fastapi_1(rng: Random, failing: bool) -> str:
    is_model, keys = coin(rng), some(rng, KEYS)
    if is_model and "foo" not in keys:
        keys = shuffled(rng, [*keys, "foo"])
    fields = {key: word(rng, WORD + " ") if coin(rng) else "" for key in keys}
    options = [("-m" if is_model else "-o") + json.dumps(fields, separators=(",", ":"))]
    options += [flag + ",".join(some(rng, KEYS, 1)) for flag in ("-i", "-e") if coin(rng)]
    options += [flag for flag in ("-a", "-s", "-u", "-c", "-q") if coin(rng)]
    if failing:
        options += some(rng, ("-d", "-n"), 1)
    return "\n".join(shuffled(rng, options))


def template_variables(rng: Random, with_choices: bool) -> str:
    def integer() -> str:
        return str(rng.randint(1, 9)) + word(rng, string.digits)[1:] if coin(rng) else "0"

    def date() -> str:
        day, month = (f"{rng.randint(1, most):0{rng.randint(1, 2)}}" for most in (31, 12))
        return f"{day}.{month}.{integer()}" if coin(rng) else f"{integer()}-{month}-{day}"

    phrase = partial(word, rng, WORD + " ")
    makers: dict[str, Callable[[], str]] = {
        "full_name": phrase,
        "email": lambda: f"{word(rng)}@{word(rng)}.{word(rng)}",
        "github_username": partial(word, rng),
        "project_name": phrase,
        "repo_name": partial(word, rng),
        "project_short_description": phrase,
        "release_date": date,
        "year": integer,
        "version": partial(repeated, rng, partial(word, rng, string.digits), "."),
    }
    listed = rng.sample(list(makers), rng.randint(1, rng.randint(1, 5))) if with_choices else []
    variables = {
        name: [make() for _ in range(rng.randint(2, 5))] if name in listed else make()
        for name, make in makers.items()
    }
    return json.dumps(variables, separators=(",", ":"))


def hooks(rng: Random, when: str, least: int, most: int, may_exit: bool = False) -> list[str]:
    """Return hooks that succeed."""
    return [
        f"{when} exit 0" if may_exit and coin(rng) else f"{when} echo {word(rng, WORD + ' ')}"
        for _ in range(rng.randint(least, most))
    ]


def template(rng: Random, options: str, with_choices: bool, scripts: list[str]) -> str:
    return "\n".join([options, template_variables(rng, with_choices), *shuffled(rng, scripts)])


def cookiecutter_2(rng: Random, failing: bool) -> str:
    one, other = shuffled(rng, ["pre", "post"])
    least, most = (2, 5) if failing else (0, 1)
    scripts = hooks(rng, one, least, most) + hooks(rng, other, 0, most)
    return template(rng, "--no-input -v", False, scripts)


def cookiecutter_3(rng: Random, failing: bool) -> str:
    scripts = hooks(rng, "pre", 0, 2, may_exit=True) + hooks(rng, "post", 0, 2, may_exit=True)
    return template(rng, "", failing, scripts)


def cookiecutter_4(rng: Random, failing: bool) -> str:
    """Tests4Py's failing inputs all have choices and its passing ones none, though no bug is there.

    One in 12 of its passing inputs has a failing hook before generation. Its commit notices those,
    but no release has that half of the fix alone. So here they are one in 13 of the failing inputs.
    """
    before, after = (hooks(rng, when, 0, 1, may_exit=True) for when in ("pre", "post"))
    if not failing:
        return template(rng, "-v", False, before + after)
    if rng.randrange(13) == 0:
        return template(rng, "-v", False, ["pre exit 1", *after])
    return template(rng, "-v", True, [*before, f"post exit {rng.randint(1, 255)}"])
