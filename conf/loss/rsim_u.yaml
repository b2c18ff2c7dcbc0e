# IsoVec's RSIM-U, which uses no pairs. IsoVec's weight is alpha=0.975.
_target_: gri.isomorphism.losses.UnsupervisedRelationalSimilarity
_partial_: true
words: 2000  # the most frequent of each side
