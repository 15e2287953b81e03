"""Answer one question of `label --ask --ask-in-json`, and wrongly with some chance each time.

Usage: simulated_labeller.py TRUTH ERROR_RATE, where TRUTH is JSON with a verdict for each input.
"""

import json
import random
import sys
from pathlib import Path

truth, question = Path(sys.argv[1]), json.load(sys.stdin)["input"]
verdict = json.loads(truth.read_text()).get(question, "unsure")
# The number of questions so far is part of the seed, so a second try may get another answer.
with truth.with_suffix(".asked").open("a") as asked:
    asked.write(".")
    errs = random.Random(f"{asked.tell()} {question}").random() < float(sys.argv[2])
print({"pass": "fail", "fail": "pass"}.get(verdict, verdict) if errs else verdict)
