title: The parts of our form
kind: precision
rows:
  baseline: {}
  gri_no_graph: {}
  gri_no_loss: {}
  gri_equal: {}
  gri: {}
