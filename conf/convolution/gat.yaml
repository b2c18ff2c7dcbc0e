# Graph attention (Veličković et al., 2018). Any other layer of torch-geometric is named alike.
_target_: gri.graph.convolution.GeometricLayer
_partial_: true
layer:
  _target_: torch_geometric.nn.GATConv
  _partial_: true
  heads: 1
  concat: false  # so that more heads still give `dim` values
  edge_dim: 1  # it reads each edge's weight too
