# IsoVec's EVS-U, which uses no pairs. IsoVec has alpha=0.667.
_target_: gri.isomorphism.losses.EigenvectorSimilarity
_partial_: true
words: 2000  # the most frequent of each side
