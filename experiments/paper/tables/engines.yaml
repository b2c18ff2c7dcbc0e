title: The exact engine against the fused one
kind: engines
rows:
  exact_baseline: {against: baseline}
  exact_l2: {against: no_graph_l2}
  exact_proc_init: {against: no_graph_proc_init}
  exact_proc: {against: no_graph_proc}
