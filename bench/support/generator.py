"""Write a subject's inputs, which its `generate.py` draws one at a time with `make(rng)`."""

import random
import runpy
from pathlib import Path

SEED = 1
COUNT = 400


def source(subject: Path) -> bytes:
    """All the code that the subject's inputs depend on."""
    return (subject / "generate.py").read_bytes() + Path(__file__).read_bytes()


def shuffled(rng: random.Random, texts: list[str]) -> list[str]:
    rng.shuffle(texts)
    return texts


def write_inputs(subject: Path, inputs: Path, count: int = COUNT) -> None:
    """Write distinct inputs. A generator may have its own `SUFFIX`, and `arrange` to order them."""
    generator = runpy.run_path(str(subject / "generate.py"))
    arrange, suffix = generator.get("arrange", shuffled), generator.get("SUFFIX", ".txt")
    rng = random.Random(SEED)
    distinct: dict[str, None] = {}
    while len(distinct) < count:
        distinct[generator["make"](rng)] = None
    inputs.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(arrange(rng, list(distinct))):
        (inputs / f"{number:04d}{suffix}").write_text(text + "\n", encoding="utf-8")
