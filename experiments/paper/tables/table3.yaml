title: Without the graph
kind: precision
rows:
  baseline: {published: {p1: {bn: 13.1, uk: 13.9, ta: 10.8}}}
  no_graph_l2: {published: {p1: {bn: 16.10, uk: 16.35, ta: 11.25}}}
  no_graph_proc_init: {published: {p1: {bn: 16.75, uk: 16.98, ta: 11.70}}}
  no_graph_proc: {published: {p1: {bn: 16.50, uk: 16.10, ta: 10.65}}}
