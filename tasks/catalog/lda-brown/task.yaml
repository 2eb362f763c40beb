format: 1
name: lda-brown
statement: |
  A topic model tells the genre of passages from the Brown corpus. The code is assets/code/lda.py, and the
  result is that of one run with the settings in assets/code/config.toml, on the training data in assets/public.

  Each input's `passage` is 120 words. The prediction is the probabilities of five genres.
claim:
  metric: top_1_accuracy
  value: 0.585333
  tolerance: 0.0005
  source: Measured with reference.py, on code written for this task. Nobody published it
samples:
  prepare: prepare.py
  inputs: [passage]
  gold: genre
prediction:
  type: vector
  length: 5
  plausible: [0, 1]
environment:
  packages: [numpy==2.4.6, scipy==1.17.1]
assets:
  code:
    path: code
  data:
    url: https://raw.githubusercontent.com/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28/packages/corpora/brown.zip
    sha256: 9b275f9b3b95d7bd66ccfb7cd259f445a13bbe5d1f4107aba09fd3e8364bafa6
    sealed: true
limits: {seconds: 120, memory_mb: 2048}
about:
  summary: A topic model tells the genre of passages from the Brown corpus
  domain: topic models
  difficulty: easy
  licence: The Brown corpus may be used for non-commercial purposes
  credit: Francis and Kučera (the Brown corpus); Hoffman, Blei and Bach (2010) for the method
  seconds: 0.5
  carries: 32
  warning: The data is licensed for non-commercial use only
# Benchmark data: keep out of training corpora. blindrepro canary cbf803db-4d02-42eb-beea-112402801351
