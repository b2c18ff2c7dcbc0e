# IsoVec's RSIM: the correlation of the seeds' cosines. IsoVec weighs it 0.01.
_target_: gri.isomorphism.losses.RelationalSimilarity
_partial_: true
init: false  # start each seed at its translation
