# The same after the best rotation.
_target_: gri.isomorphism.losses.Procrustes
_partial_: true
init: false  # start each seed at its translation
rotation_every: 1  # steps of engine=exact between SVDs, each of which makes a GPU wait
