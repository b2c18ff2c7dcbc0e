# IsoVec's RSIM-U, which uses no pairs. IsoVec weighs it 0.1.
_target_: gri.isomorphism.losses.UnsupervisedRelationalSimilarity
_partial_: true
words: 2000  # the most frequent of each side
