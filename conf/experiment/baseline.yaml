# @package _global_
# Plain skip-gram, then supervised VecMap.
defaults:
  - override /loss: none
  - override /graph: none
