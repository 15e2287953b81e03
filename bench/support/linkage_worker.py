"""Print the seconds that SciPy takes to cluster runs by their tokens, distances included.

Usage: python linkage_worker.py < PAIRS

PAIRS is a JSON list of inputs and outputs. Reading and coding them is not timed.
"""

import json
import re
import sys
import time
from collections import Counter

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

TOKEN = re.compile(r"[^\W\d_]+|\d+|\S")
MOST_TOKENS = 256  # pdist takes time for each, so leaving the rare ones out favours SciPy


def main() -> None:
    bags = [
        {(side, token) for side, text in enumerate(pair) for token in TOKEN.findall(text)}
        for pair in json.load(sys.stdin)
    ]
    common = Counter(token for bag in bags for token in bag).most_common(MOST_TOKENS)
    attributes = np.array([[token in bag for token, _ in common] for bag in bags], dtype=float)
    start = time.perf_counter()
    linkage(pdist(attributes), "average")
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
