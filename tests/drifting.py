"""A small numeric task for drift, in plain Python: a two-layer network in an asset, with a configuration file."""

import json
import random

from tests.toy import make_task

NETWORK = """\
import json
import math

with open("assets/code/config.json") as file:
    CONFIG = json.load(file)


def layer(values, number):
    sums = [
        sum(math.sin(number + 3 * unit + 7 * at) * value for at, value in enumerate(values)) * CONFIG["gain"]
        for unit in range(6)
    ]
    shifted = [total + 0.1 * unit for unit, total in enumerate(sums)]
    return [math.tanh(total) for total in shifted]


def predict(features):
    hidden = [value / 2.0 for value in features]
    for number in range(2):
        hidden = layer(hidden, number)
    pooled = sum(value * value for value in hidden) / 3 + hidden[0]
    return pooled * 1.5 + 0.25 * max(hidden)
"""
REFERENCE = """\
import json
import sys

sys.path.insert(0, "assets/code")
from network import predict

with open("predictions.jsonl", "w") as out:
    for sample in map(json.loads, open("inputs.jsonl")):
        print(json.dumps({"id": sample["id"], "prediction": predict(sample["x"])}), file=out)
"""


def make_base(folder, *, gold_seed=0, size=200, **sections):
    """Its claim is far from what the reference gives: drift has no use for it."""
    usual = {
        "reference": REFERENCE,
        "statement": "Apply the network in assets/code.",
        "claim": {"metric": "rmse", "value": 7.654321, "tolerance": 0.001},
        "samples": {"file": "samples.jsonl", "inputs": ["x"], "gold": "y"},
        "prediction": {"type": "number"},
    }
    make_task(folder, **usual | sections)
    (folder / "code" / "network.py").write_text(NETWORK)
    (folder / "code" / "config.json").write_text('{"gain": 0.7, "name": "small"}')
    inputs, gold = random.Random(1), random.Random(gold_seed)
    rows = [{"x": [round(inputs.gauss(0, 1), 3) for _ in range(5)], "y": gold.random()} for _ in range(size)]
    (folder / "samples.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder
