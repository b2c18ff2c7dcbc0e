# @package _global_
# The settings of the paper.
epochs: 10
