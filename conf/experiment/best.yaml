# @package _global_
# The most accurate dictionary that we can make of the data. It is not a method of the paper.
defaults:
  - override /loss: anchor
  - override /graph: none
  - override /mapping: vecmap
  - override /retrieval: rerank

alpha: 1  # the seeds' contexts are held, and nothing else pulls on the vectors
subwords: [4, 6]
negatives: 5
checks: 0  # they score by plain CSLS, which says little of this preset
target_min_count: 3
# These follow each text: 3, 3, 3e-4 and 15 under two million words, and else 5, 5, 1e-4 and 10.
min_count: null
window: null
sample: null
epochs: null
