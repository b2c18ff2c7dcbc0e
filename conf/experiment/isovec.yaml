# @package _global_
# IsoVec's best supervised form.
defaults:
  - override /loss: proc_init
  - override /graph: none

alpha: 0.995  # a light pull; IsoVec's own weight of 0.2 aligns the seeds as alpha=0.88 does here
