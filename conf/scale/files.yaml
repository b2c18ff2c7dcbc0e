# @package _global_
# With subwords, 192 dimensions translate as well as 300 in two thirds of the time.
# Ready-made target vectors mostly have 300.
dim: ${if:${data.target_vectors},300,${if:${subwords},192,300}}
