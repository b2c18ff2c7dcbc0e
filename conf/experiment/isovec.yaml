# @package _global_
# IsoVec's best supervised form.
defaults:
  - override /loss: proc_init
  - override /graph: none

alpha: 0.8
