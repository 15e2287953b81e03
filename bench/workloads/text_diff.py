"""Compare paragraphs with edited copies of themselves, by line and by character."""

import difflib
import random
import sys
import zlib

rng = random.Random(0)
words = ["".join(rng.choices("etaoinshrdlucmfw", k=rng.randint(2, 8))) for _ in range(200)]

checksum = 0
for _ in range(int(sys.argv[1])):
    before = [rng.choices(words, k=8) for _ in range(6)]
    after = [[rng.choice(words) if rng.random() < 0.1 else w for w in line] for line in before]
    for line in difflib.ndiff([" ".join(w) for w in before], [" ".join(w) for w in after]):
        checksum = zlib.crc32(line.encode(), checksum)
print(checksum)
