# The same groups as in training, so that every preset applies. Nothing is trained here.
defaults:
  - common
  - induction
  - _self_
  - loss: none
  - graph: none
  - convolution: gcn
  - engine: fused
  - mapping: vecmap
  - retrieval: csls
  - trainer: default
  - trainer.accelerator: cpu
  - logger: csv
  - experiment: baseline

run: null  # a run, whose unmapped vectors, dictionaries and settings are the starting point
source: null  # or else the source language's vector file
target: null  # the target language's
corrections: null  # a sheet from `gri export`, as an editor left it; or several, as [a.xlsx,b.xlsx]
data:
  train: null
  dev: null
  test: null
  dictionary: null
  parallel_source: null  # with parallel_target, aligned lines that add to the seeds
  parallel_target: null
  parallel: null  # or both sides in one TMX, FLExText or table
  source_lang: null
  target_lang: null
  source_letters: null  # signs that are letters; by default those that the headwords use
  target_letters: null
  source_spelling: null  # a file of spellings that count as one
  target_spelling: null
  source_keep_case: null  # true if a capital is another letter
  target_keep_case: null
