# @package _global_
# GRI without the answers: our anchored loss, and a graph that reaches unseen words.
defaults:
  - override /loss: anchor
  - override /graph: inductive

alpha: 0.7
thr: 0.3
