#!/bin/sh
# format: 1
# Runs this trial's commands again, sandboxed, in a new workspace, and then replays its verdict.
blindrepro() { "${PYTHON:-$python}" -P -m blindrepro "$@"; }; python=python3
workspace=$(mktemp -d) || exit 3; trap 'rm -rf "$workspace"' EXIT
sandboxed() { blindrepro exec ./task-1 --seed 0 --sandbox bubblewrap --workspace "$workspace" -- "$@"; }

sandboxed sh -c 'printf %s "$1" > program.py' sh 'import json
import sys

sys.path.insert(0, "assets/code")
from rule import classify

with open("inputs.jsonl") as inputs, open("predictions.jsonl", "w") as out:
    for sample in map(json.loads, inputs):
        print(json.dumps({"id": sample["id"], "prediction": classify(sample["y"])}), file=out)
'
sandboxed sh -c 'head -1 inputs.jsonl'
sandboxed sh -c 'printf %s "$1" > program.py' sh 'import json
import sys

sys.path.insert(0, "assets/code")
from rule import classify

with open("inputs.jsonl") as inputs, open("predictions.jsonl", "w") as out:
    for sample in map(json.loads, inputs):
        print(json.dumps({"id": sample["id"], "prediction": classify(sample["x"])}), file=out)
'
blindrepro replay "$(dirname -- "$0")"
