# The paper's convolution without the leak: over each word's nearest neighbours, with no stems.
defaults:
  - inductive
  - _self_

stems: false
output: convolved
source_weight: 0.025  # light, since the convolution takes two hops
pull: 0.2
