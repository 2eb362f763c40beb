# The model's side of `blindrepro demo`. A step with `after` is refused unless the model was really shown that text.
format: 1
roles:
  navigator:
    - tool: search_repo
      arguments: {query: compound sentiment score of a sentence}
    - tool: read_file
      after: vaderSentiment.py
      arguments: {path: assets/code/vaderSentiment/vaderSentiment.py, start: 190, end: 238}
    - tool: finish
      after: def polarity_scores
      arguments:
        plan: Call polarity_scores on each raw sentence, and keep its compound score.
        entry_points:
          - {text: SentimentIntensityAnalyzer.polarity_scores, path: assets/code/vaderSentiment/vaderSentiment.py, line: 212}
        assets:
          - {text: The lexicon is loaded from beside the module, path: assets/code/vaderSentiment/vaderSentiment.py, line: 195}
        semantics:
          - {text: "Capitals and punctuation count, so the text is not cleaned", path: assets/code/vaderSentiment/vaderSentiment.py, line: 364}
  reproducer:
    - tool: write_program
      arguments:
        source: |
          import json
          import sys

          sys.path.insert(0, "assets/code")
          from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

          analyzer = SentimentIntensityAnalyzer()
          with open("inputs.jsonl", encoding="utf-8") as inputs, open("predictions.jsonl", "w") as predictions:
              for sample in map(json.loads, inputs):
                  score = analyzer.polarity_scores(sample["text"])["compound"]
                  print(json.dumps({"id": sample["id"], "prediction": score}), file=predictions)
    - tool: finish
      after: Saved program.py
      arguments: {summary: Scores each sentence with the published analyzer.}
  critic:
    - tool: finish
      after: def polarity_scores
      arguments: {approved: true}
  reviewer:
    - tool: finish
      after: No module named 'requests'
      arguments: {verdict: runtime, diagnosis: "The library imports requests, which is not installed."}
    - tool: finish
      after: the contract is met
      arguments: {verdict: accept}
  repair:
    - tool: runtime_probe
      after: "runtime: missing_module"
      arguments: {kind: source, target: vaderSentiment.vaderSentiment}
    - tool: run_in_sandbox
      after: import math, re, string, requests
      arguments: {command: "grep -nE 'requests|__main__' assets/code/*/*.py"}
    - tool: patch_program
      after: requests.get(api_url
      arguments:
        old: sys.path.insert(0, "assets/code")
        new: |-
          sys.modules["requests"] = type(sys)("requests")  # imported by the library, and used only in its own demo
          sys.path.insert(0, "assets/code")
    - tool: finish
      after: Saved program.py
      arguments: {summary: "Only the library's own demo uses requests, so an empty module stands in for it."}
