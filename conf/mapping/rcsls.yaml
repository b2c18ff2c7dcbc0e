# RCSLS: a linear map trained on the CSLS criterion.
_target_: gri.mapping.rcsls.rcsls
_partial_: true
steps: 10
rate: 1.0 # halved whenever a step raises the loss
neighbors: 10
words: 200000 # the most frequent of each side may be neighbours
