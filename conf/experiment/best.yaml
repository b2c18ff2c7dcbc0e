# @package _global_
# The most accurate dictionary that we can make of the data. It is not a method of the paper.
defaults:
  - override /loss: anchor
  - override /graph: none
  - override /mapping: vecmap
  - override /retrieval: rerank

alpha: 1  # the seeds' contexts are held, and nothing else pulls on the vectors
epochs: 10
sample: 1e-4  # frequent words say little of meaning, and dropping more of them pays for the epochs
subwords: [4, 6]
negatives: 5
checks: 0  # they score by plain CSLS, which says little of this preset
min_count: 5
target_min_count: 3
