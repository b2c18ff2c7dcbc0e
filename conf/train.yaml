# Later entries win: a preset over the data's scale, and both over the values below.
defaults:
  - common
  - induction
  - skipgram
  - _self_
  - data: demo
  - loss: none
  - graph: none
  - convolution: gcn
  - callbacks: none
  - engine: fused
  - mapping: vecmap
  - retrieval: csls
  - trainer: default
  - trainer.accelerator: cpu
  - logger: csv
  - optional scale: ${data}
  - experiment: gri

alpha: 0.7  # the weight of skip-gram; the isomorphism loss has 1 - alpha
target_min_count: null  # for the target, if not min_count
target_seed: 0  # apart from `seed`, so that a sweep trains the target once
checks: 5  # times that dev P@1 and isometry are logged in training
