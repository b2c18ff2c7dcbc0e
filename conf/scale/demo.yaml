# @package _global_
# Sizes that suit a text of under a million words.
dim: 100
epochs: 15
