# Nearest neighbours by cosine.
_target_: gri.induction.retrieval.NearestNeighbors
csls: false
