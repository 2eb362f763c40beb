format: 1
name: transformer-banking
statement: |
  A one-block transformer is trained to tell the intent of questions to a bank. The code is
  assets/code/transformer.py, and the result is that of one run with the settings in assets/code/config.toml, on
  the training data in assets/public.

  Each input's `text` is a customer's question. The prediction is the probabilities of the 20 intents.
claim:
  metric: top_1_accuracy
  value: 0.79
  tolerance: 0.0005
  source: Measured with reference.py, on code written for this task. Nobody published it
samples:
  prepare: prepare.py
  inputs: [text]
  gold: intent
prediction:
  type: vector
  length: 20
  plausible: [0, 1]
environment:
  packages: [numpy==2.4.6]
assets:
  code:
    path: code
  data:
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data
    files:
      train.csv: b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b
      test.csv: d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d
    sealed: true
limits: {seconds: 120, memory_mb: 2048}
about:
  summary: A one-block transformer is trained to tell the intent of questions to a bank
  domain: text
  difficulty: easy
  licence: Banking77 CC BY 4.0
  credit: Casanueva et al., PolyAI (Banking77); Vaswani et al. (2017) for the method
  seconds: 0.4
  carries: 32
# Benchmark data: keep out of training corpora. blindrepro canary cbf803db-4d02-42eb-beea-112402801351
