# `proc`, with each seed started at its translation.
_target_: gri.isomorphism.losses.Procrustes
_partial_: true
init: true
rotation_every: 1  # steps of engine=exact between SVDs, each of which makes a GPU wait
