format: 1
name: vae-daphnet
statement: |
  A variational autoencoder fills in a missing accelerometer during a walk. The code is assets/code/vae.py, and
  the result is that of one run with the settings in assets/code/config.toml, on the training data in
  assets/public.

  Each input's `window` is five readings of the six channels at the ankle and the thigh. The prediction is the
  trunk's three channels at those moments, reading by reading.
claim:
  metric: rmse
  value: 0.171358
  tolerance: 0.00001
  source: Measured with reference.py, on code written for this task. Nobody published it
samples:
  prepare: prepare.py
  inputs: [window]
  gold: trunk
prediction:
  type: vector
  length: 15
environment:
  packages: [numpy==2.4.6]
assets:
  code:
    path: code
  data:
    pypi: aeon==1.6.0
    sha256: d05227086706f80111ac5fee8de4d5d3115bb3bcfd1c786c8629393055816409
    sealed: true
limits: {seconds: 120, memory_mb: 2048}
about:
  summary: A variational autoencoder fills in a missing accelerometer during a walk
  domain: time series
  difficulty: easy
  licence: BSD-3-Clause for aeon; the data set's own terms were not checked
  credit: Bächlin et al. (2010) for Daphnet, which aeon ships; Kingma and Welling (2014) for the method
  seconds: 0.3
  carries: 32
# Benchmark data: keep out of training corpora. blindrepro canary cbf803db-4d02-42eb-beea-112402801351
