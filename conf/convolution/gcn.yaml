# The paper's: A ReLU(A U W0) W1, whose attention is the weight of each edge.
_target_: gri.graph.convolution.AttentiveGCN
_partial_: true
