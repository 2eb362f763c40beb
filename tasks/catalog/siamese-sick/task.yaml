format: 1
name: siamese-sick
statement: |
  A Siamese network is trained to rate how related two sentences are. The code is assets/code/siamese.py, and
  the result is that of one run with the settings in assets/code/config.toml, on the training data in
  assets/public.

  Each input's `pair` is two sentences. The prediction is their relatedness, from 1 to 5.
claim:
  metric: pearson
  value: 0.649506
  tolerance: 0.00001
  source: Measured with reference.py, on code written for this task. Nobody published it
samples:
  prepare: prepare.py
  inputs: [pair]
  gold: relatedness
prediction:
  type: number
environment:
  packages: [numpy==2.4.6]
assets:
  code:
    path: code
  data:
    url: https://raw.githubusercontent.com/brmson/dataset-sts/e1d3375f5b3bc24f21aa4e46f96eb379e9fc1081/data/sts/sick2014
    files:
      SICK_train.txt: 266cf8047149bd1d68138dd30439f3122bff30069740ac6705bb6197d9f1b48e
      SICK_test_annotated.txt: 2b8aa806658d6fc23c6824c83776c2d4fee7556000817b5ec0f982861413b7d0
    sealed: true
limits: {seconds: 120, memory_mb: 2048}
about:
  summary: A Siamese network is trained to rate how related two sentences are
  domain: sentence similarity
  difficulty: easy
  licence: SICK CC BY-NC-SA 3.0, fetched from a third party's copy
  credit: Marelli et al. (SICK); Tai, Socher and Manning (2015) for the comparison layer
  seconds: 0.3
  carries: 32
  warning: The data is licensed for non-commercial use only
# Benchmark data: keep out of training corpora. blindrepro canary cbf803db-4d02-42eb-beea-112402801351
