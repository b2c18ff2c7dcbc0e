# The same groups as in training, so that every preset applies. Nothing is trained here.
defaults:
  - common
  - _self_
  - loss: none
  - graph: none
  - engine: fused
  - mapping: vecmap
  - retrieval: csls
  - trainer: default
  - logger: csv
  - experiment: baseline

source: null  # the source language's vector file
target: null  # the target language's
data:
  train: null
  dev: null
  test: null
  dictionary: null
