# IsoVec's EVS-U, which uses no pairs. IsoVec weighs it 0.333.
_target_: gri.isomorphism.losses.EigenvectorSimilarity
_partial_: true
words: 2000  # the most frequent of each side
