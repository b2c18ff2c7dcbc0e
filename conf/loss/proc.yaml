# The same after the best rotation.
_target_: gri.isomorphism.losses.Procrustes
_partial_: true
init: false  # start each seed at its translation
