"""Draw titles in several languages."""

import random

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
