# @package _global_
# The paper read literally. Its graph sees the test dictionary.
defaults:
  - override /loss: proc
  - override /graph: transductive

alpha: 0.7
