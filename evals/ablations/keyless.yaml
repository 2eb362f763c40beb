# The ceiling and the floor on the guided tasks: each task's own reference, and no program at all. Needs no model.
#   blindrepro ablate --config keyless -o runs/keyless
format: 1
suite: guided-1
pipelines: [reference, nothing]
repeats: 3
seed: 0
