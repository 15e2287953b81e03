"""Write titles in several languages into the folder named by argv[1]."""

import random
import sys
from pathlib import Path

SEED = 1
COUNT = 400
WORDS = {
    "de": "über Ärzte Öl Bücher schöne Straße Käse neue Stadt und für Reise Wetter heute Garten "
    "Änderung Markt Kinder Schule Woche",
    "el": "χάρτης νέα Αθήνα ύπνος θάλασσα και ταξίδι ξενοδοχείο καιρός πόλη βιβλίο μουσική "
    "σχολείο υγεία",
    "ru": "новости Москва ёлка погода язык город хлеб книга улица лето юг школа дом музыка "
    "для поездка работа театр",
    "fr": "été école Noël château nouvelles à Paris cœur marché forêt l'île voyage",
    "en": "ten tips for the best winter garden what's new Q&A guide Zürich café Über",
}


def title(rng: random.Random) -> str:
    language = rng.choice(["de", "de", "el", "ru", "ru", "fr", "en"])
    words = rng.sample(WORDS[language].split(), rng.randint(2, 5))
    if rng.random() < 0.25:
        words.insert(rng.randint(1, len(words)), rng.choice(["2024", "-", "(2)", "1,000", "&amp;"]))
    text = " ".join(words) + rng.choice(["", "", "", "!", "?"])
    styles = [text[0].upper() + text[1:], text.lower(), text.title(), text.upper()]
    return f"{language} {rng.choices(styles, [12, 4, 2, 1])[0]}"


def make(rng: random.Random) -> str:
    return "\n".join(title(rng) for _ in range(rng.randint(1, 3)))


def main() -> None:
    rng = random.Random(SEED)
    distinct: dict[str, None] = {}
    while len(distinct) < COUNT:
        distinct[make(rng)] = None
    texts = list(distinct)
    rng.shuffle(texts)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(texts):
        (folder / f"{number:04d}.txt").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
