"""Draw English nouns to inflect."""

import json
import random

SINGULARS = (
    "cat box city day knife leaf roof child person mouse sheep fish quiz church analysis index "
    "hero potato tomato echo photo piano memo zero studio tempo repo repo repo "
    "alga vertebra alumna formula antenna idea visa pita vita vita "
    "cactus radius status sinus hiatus apparatus prospectus criterion datum woman"
).split()
PLURALS = (
    "cats boxes cities days knives leaves roofs children people mice quizzes churches analyses "
    "heroes potatoes photos pianos memos algae vertebrae ideas visas criteria women teeth oxen "
    "statuses sinuses prospectuses viruses campuses buses menus gurus"
).split()
# Callers also ask for the singular to learn whether a word is plural at all.
UNCHANGED = (
    "cat city child woman hero idea status sinus hiatus apparatus prospectus impetus".split()
)
MODIFIERS = "old new small private main second shared".split()


def noun(rng: random.Random, form: str) -> str:
    words = SINGULARS if form == "plural" else UNCHANGED if rng.random() < 0.3 else PLURALS
    word = rng.choice(words)
    return f"{rng.choice(MODIFIERS)} {word}" if rng.random() < 0.25 else word


def make(rng: random.Random) -> str:
    form = rng.choice(["plural", "singular"])
    nouns = [noun(rng, form) for _ in range(rng.randint(1, 3))]
    return json.dumps({"form": form, "classical": rng.random() < 0.25, "nouns": nouns})
