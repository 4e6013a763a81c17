"""The cue scorer's AUROC against labelled lines, and its cost beside that of counting words.

python scripts/bench_cues.py LABELLED.jsonl TRACES.jsonl

LABELLED has `model`, `reasoning` and `line_backtracks` (true, false or null for each non-empty
line). TRACES has `response`.
"""

import argparse
import json
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from sklearn.metrics import roc_auc_score

from satdyn.traces.cues import cue_scores
from satdyn.traces.segments import split_segments


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def show_auroc(path: Path) -> None:
    pairs = defaultdict(list)
    for row in map(json.loads, path.read_bytes().splitlines()):
        scores = cue_scores(split_segments(row["reasoning"]).texts)
        for label, score in zip(row["line_backtracks"], scores, strict=True):
            if label is not None:
                pairs["all"].append((label, score))
                pairs[row["model"]].append((label, score))
    for model, found in pairs.items():
        print(f"{model}: AUROC {roc_auc_score(*zip(*found, strict=True)):.3f}, {len(found)} lines")


def show_cost(path: Path) -> None:
    lines = path.read_bytes().splitlines()
    texts = [json.loads(line)["response"] for line in lines]

    def count_words() -> None:
        for line in lines:
            sum(len(part.split()) for part in json.loads(line)["response"].split("\n"))

    def score() -> list[int]:
        return [each for text in texts for each in cue_scores(split_segments(text).texts)]

    rounds = [(cpu_seconds(score), cpu_seconds(count_words)) for _ in range(5)]
    ours, floor = map(min, zip(*rounds, strict=True))
    print(f"segments and cues: {ours / floor:.1f}x parsing, splitting lines and counting words")
    scores = score()
    for threshold in range(10, 80, 10):
        print(f"score >= {threshold}: {sum(s >= threshold for s in scores) / len(scores):.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("traces", type=Path)
    arguments = parser.parse_args()
    show_auroc(arguments.labelled)
    show_cost(arguments.traces)
