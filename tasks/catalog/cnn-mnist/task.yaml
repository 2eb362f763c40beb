format: 1
name: cnn-mnist
statement: |
  A small convolutional network is trained on handwritten digits. The code is assets/code/convnet.py, and the
  result is that of one run with the settings in assets/code/config.toml, on the training data in assets/public.

  Each input's `pixels` are a 14 by 14 image, row by row, from 0 to 255. The prediction is the probabilities of
  the digits 0 to 9.
claim:
  metric: top_1_accuracy
  value: 0.892
  tolerance: 0.0005
  source: Measured with reference.py, on code written for this task. Nobody published it
samples:
  prepare: prepare.py
  inputs: [pixels]
  gold: digit
prediction:
  type: vector
  length: 10
  plausible: [0, 1]
environment:
  packages: [numpy==2.4.6]
assets:
  code:
    path: code
  data:
    url: https://raw.githubusercontent.com/fgnt/mnist/ae608a02b796c9ee908c082585a5f006fe05258e
    files:
      t10k-images-idx3-ubyte.gz: 8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6
      t10k-labels-idx1-ubyte.gz: f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6
    sealed: true
limits: {seconds: 120, memory_mb: 2048}
about:
  summary: A small convolutional network is trained on handwritten digits
  domain: vision
  difficulty: easy
  licence: None is stated for MNIST, which is fetched from a third party's copy
  credit: LeCun, Cortes and Burges (MNIST)
  seconds: 0.4
  carries: 32
# Benchmark data: keep out of training corpora. blindrepro canary cbf803db-4d02-42eb-beea-112402801351
