# @package _global_
# The paper's parts alone, with no leak: skip-gram, the convolution and the Procrustes loss.
defaults:
  - override /loss: proc_init
  - override /graph: neighbors

alpha: 0.7
thr: 0.3
