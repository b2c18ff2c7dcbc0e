# `proc`, with each seed started at its translation.
_target_: gri.isomorphism.losses.Procrustes
_partial_: true
init: true
