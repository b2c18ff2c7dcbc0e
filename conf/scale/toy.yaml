# @package _global_
# Sizes that suit 450 words.
dim: 24
epochs: 3
