format: 1
name: boosting-caravan
statement: |
  Boosted soft trees find buyers of caravan insurance. The code is assets/code/boosting.py, and the result is
  that of one run with the settings in assets/code/config.toml, on the training data in assets/public.

  Each input's `features` are 85 facts about a customer. The prediction is the probability of a purchase.
claim:
  metric: auroc
  value: 0.704441
  tolerance: 0.00001
  source: Measured with reference.py, on code written for this task. Nobody published it
samples:
  prepare: prepare.py
  inputs: [features]
  gold: bought
prediction:
  type: number
  plausible: [0, 1]
environment:
  packages: [numpy==2.4.6]
assets:
  code:
    path: code
  data:
    pypi: ISLP==0.6.0
    sha256: ca772cecca1747a2f84ee799a5503ddddbdf0e98f90c235494790c1d036c694b
    sealed: true
limits: {seconds: 120, memory_mb: 2048}
about:
  summary: Boosted soft trees find buyers of caravan insurance
  domain: tabular
  difficulty: easy
  licence: BSD-style for ISLP; the data set's own terms were not checked
  credit: >-
    Van der Putten and van Someren (CoIL Challenge 2000) for the data, which ISLP ships; Friedman (2001) for boosting
  seconds: 0.2
  carries: 32
# Benchmark data: keep out of training corpora. blindrepro canary cbf803db-4d02-42eb-beea-112402801351
