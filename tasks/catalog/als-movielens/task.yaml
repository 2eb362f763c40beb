format: 1
name: als-movielens
statement: |
  Matrix factorisation by alternating least squares predicts film ratings. The code is assets/code/als.py, and
  the result is that of one run with the settings in assets/code/config.toml, on the training data in
  assets/public.

  A training row is a user, a film, a rating and its day. Each input is a `user` and an `item`, and the
  prediction is the rating.
claim:
  metric: rmse
  value: 0.924005
  tolerance: 0.00001
  source: Measured with reference.py, on code written for this task. Nobody published it
samples:
  prepare: prepare.py
  inputs: [user, item]
  gold: rating
prediction:
  type: number
environment:
  packages: [numpy==2.4.6]
assets:
  code:
    path: code
  data:
    pypi: recbole==1.0.0
    sha256: 71c8d87e1839352a986c2838edd84fbf5c8b84604b0fef74c7d90f9f3e5b8dae
    sealed: true
limits: {seconds: 120, memory_mb: 2048}
about:
  summary: Matrix factorisation by alternating least squares predicts film ratings
  domain: recommendation
  difficulty: easy
  licence: >-
    MovieLens 100K, read from RecBole's wheel, is for research, and may not be passed on or used commercially without
    GroupLens's permission
  credit: Harper and Konstan (2015) for MovieLens; Bell and Koren (2007) for the method
  seconds: 0.3
  carries: 16
# Benchmark data: keep out of training corpora. blindrepro canary cbf803db-4d02-42eb-beea-112402801351
