"""Fit scikit-learn's decision tree to SFLKit's vectors, once for each trial on stdin.

Usage: python tree_worker.py VECTORS < TRIALS

sflkit_oracle.py starts this in SFLKit's environment. It prints, for each trial, which of its test
runs the tree calls failing.
"""

import json
import sys
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.tree import DecisionTreeClassifier


def main(vectors: str) -> None:
    with Path(vectors).open() as file:
        features = {row["run"]: row["features"] for row in map(json.loads, file)}
    answers = []
    for trial in json.load(sys.stdin):
        columns = DictVectorizer(sparse=False)
        seen = columns.fit_transform(features[run] for run in trial["labels"])
        tree = DecisionTreeClassifier(random_state=trial["seed"])
        tree.fit(seen, list(trial["labels"].values()))
        said_fail = tree.predict(columns.transform(features[run] for run in trial["test"]))
        answers.append(dict(zip(trial["test"], said_fail.tolist(), strict=True)))
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
