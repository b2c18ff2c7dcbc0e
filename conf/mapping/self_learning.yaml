# Supervised VecMap, refitted on the seeds and its own confident pairs.
_target_: gri.mapping.self_learning.self_learning
_partial_: true
rounds: 3
words: 20000 # the most frequent of each side may be paired
added: 10000 # the most pairs that join the seeds
