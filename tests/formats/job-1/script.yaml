format: 1
roles:
  reproducer:
  - tool: write_program
    arguments:
      source: "import json\nimport sys\n\nsys.path.insert(0, \"assets/code\")\nfrom\
        \ rule import classify\n\nwith open(\"inputs.jsonl\") as inputs, open(\"predictions.jsonl\"\
        , \"w\") as out:\n    for sample in map(json.loads, inputs):\n        print(json.dumps({\"\
        id\": sample[\"id\"], \"prediction\": classify(sample[\"x\"])}), file=out)\n"
  - tool: finish
    arguments:
      summary: Applies the rule.
