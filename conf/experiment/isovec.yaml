# @package _global_
# IsoVec's best supervised form.
defaults:
  - override /loss: proc_init
  - override /graph: none

alpha: 0.995  # chosen on dev; IsoVec's own weight of 0.2 pulls as alpha=0.946 does here
