# Rotate the source onto the target.
_target_: gri.mapping.orthogonal.procrustes
_partial_: true
