# What each role adds: the four pipelines on the guided tasks, with the model from -m or LLM_MODEL.
#   blindrepro ablate --config standard -m MODEL -n 8 -o runs/standard
format: 1
suite: guided-1
pipelines: [solo, solo-repair, full, adaptive]
repeats: 5
seed: 0
budget:
  tokens: 2000000  # needs no price, so it holds for any model
