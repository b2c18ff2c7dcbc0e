# Nearest neighbours by CSLS, which discounts hubs.
_target_: gri.induction.retrieval.NearestNeighbors
csls: true
