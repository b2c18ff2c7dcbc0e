# The paper's convolution without the leak: over each word's nearest neighbours, by their cosines.
defaults:
  - inductive
  - _self_

stems: false
output: convolved
neighbors: 5
source_weight: 0.05  # light, since the convolution takes two hops
target_weight: 0.2
induced_share: 0.5
pull: 0.25
