# The distance from the seeds to their translations.
_target_: gri.isomorphism.losses.L2
_partial_: true
init: false  # start each seed at its translation
