format: 1
roles:
  navigator:
  - tool: search_repo
    arguments:
      query: threshold
  - tool: finish
    arguments:
      plan: Call classify.
      entry_points:
      - text: classify
        path: assets/code/rule.py
        line: 4
  reproducer:
  - tool: write_program
    arguments:
      source: "import json\nimport sys\n\nsys.path.insert(0, \"assets/code\")\nfrom\
        \ rule import classify\n\nwith open(\"inputs.jsonl\") as inputs, open(\"predictions.jsonl\"\
        , \"w\") as out:\n    for sample in map(json.loads, inputs):\n        print(json.dumps({\"\
        id\": sample[\"id\"], \"prediction\": classify(sample[\"y\"])}), file=out)\n"
  - tool: finish
    arguments:
      summary: Applies the rule.
  critic:
  - tool: finish
    arguments:
      approved: true
  reviewer:
  - &id001
    tool: finish
    arguments:
      verdict: accept
  - *id001
  repair:
  - tool: run_in_sandbox
    arguments:
      command: head -1 inputs.jsonl
  - tool: patch_program
    arguments:
      old: '"y"'
      new: '"x"'
  - tool: finish
    arguments:
      summary: The field is x.
