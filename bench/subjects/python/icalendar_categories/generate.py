"""Draw iCalendar events."""

import random

SUMMARIES = [
    "Stand-up",
    "Dentist",
    "Review; then lunch",
    "Call with Ana, Tom",
    "Release 2.1",
    "Gym",
]
PLACES = ["Room 4", "Online", "12 High St, Leeds", "Paris, France", "Hall B; level 2"]
NOTES = ["Bring slides, notes and a pen.", "Agenda to follow.", "Optional; reply by Friday."]
CATEGORIES = (
    "WORK|Personal|Travel|Health|Family and friends|Project Atlas|R&D|Follow-up|Education|"
    "Public holiday|Sales; EMEA|Conference|Smith, John|Food, drink|Q1, Q2, Q3|Birthday|Deadline"
).split("|")


def escape(text: str) -> str:
    return text.replace(";", r"\;").replace(",", r"\,")


def make(rng: random.Random) -> str:
    day = f"{rng.randint(2018, 2030)}{rng.randint(1, 12):02}{rng.randint(1, 28):02}"
    time = f"T{rng.randrange(24):02}{rng.choice(['00', '30'])}00{rng.choice(['', 'Z'])}"
    lines = [
        f"UID:{rng.getrandbits(32):08x}@example.com",
        f"DTSTART:{day}{time}" if rng.random() < 0.75 else f"DTSTART;VALUE=DATE:{day}",
        f"SUMMARY:{escape(rng.choice(SUMMARIES))}",
    ]
    if rng.random() < 0.6:
        lines.append(f"LOCATION:{escape(rng.choice(PLACES))}")
    if rng.random() < 0.5:
        lines.append(f"DESCRIPTION:{escape(' '.join(rng.sample(NOTES, rng.randint(1, 2))))}")
    if rng.random() < 0.9:
        names = rng.sample(CATEGORIES, rng.choice([1, 1, 1, 1, 2, 3]))
        language = ";LANGUAGE=en" if rng.random() < 0.15 else ""
        lines.append(f"CATEGORIES{language}:{','.join(map(escape, names))}")
    rng.shuffle(lines)
    return "\n".join(["BEGIN:VEVENT", *lines, "END:VEVENT"])
