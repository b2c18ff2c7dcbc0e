# Later entries win: a preset over the data's scale, and both over the values below.
defaults:
  - common
  - _self_
  - data: demo
  - loss: none
  - graph: none
  - engine: fused
  - mapping: vecmap
  - retrieval: csls
  - trainer: default
  - trainer.accelerator: cpu
  - logger: csv
  - optional scale: ${data}
  - experiment: gri

alpha: 0.7  # the weight of skip-gram; the isomorphism loss has 1 - alpha
dim: 300  # dimensions
window: 5  # words to each side
negatives: 10  # for each pair
sample: 0.001  # subsampling of frequent words; 0 keeps all
min_count: 10  # rarer words are dropped
target_min_count: null  # for the target, if not min_count
epochs: 5  # for each language
subwords: null  # the sizes of the source's character n-grams, as in [4,6]
target_seed: 0  # apart from `seed`, so that a sweep trains the target once
tokenizer: words  # or `paper`: Moses and Indic NLP
checks: 5  # times that dev P@1 and isometry are logged in training
