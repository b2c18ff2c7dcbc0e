# IsoVec's RSIM: the correlation of the seeds' cosines. IsoVec's weight is alpha=0.9977.
_target_: gri.isomorphism.losses.RelationalSimilarity
_partial_: true
init: false  # start each seed at its translation
