# No graph: the paper's ablation, and IsoVec's method.
