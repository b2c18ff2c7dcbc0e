# Supervised VecMap.
_target_: gri.mapping.vecmap.supervised
_partial_: true
dim: null # keep only this many of the mapped dimensions
