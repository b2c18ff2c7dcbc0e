# IsoVec's EVS-U, which uses no pairs. IsoVec's weight is alpha=0.898.
_target_: gri.isomorphism.losses.EigenvectorSimilarity
_partial_: true
words: 2000  # the most frequent of each side
