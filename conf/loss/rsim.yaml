# IsoVec's RSIM: the correlation of the seeds' cosines. IsoVec has alpha=0.99.
_target_: gri.isomorphism.losses.RelationalSimilarity
_partial_: true
init: false  # start each seed at its translation
