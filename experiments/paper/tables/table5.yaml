title: Kinds of error
kind: errors
rows:
  baseline: {}
  no_graph_proc: {published: {type_a: {uk: 21.3}, type_b: {uk: 6.5}}}
  paper_proc: {published: {type_a: {uk: 50.2}, type_b: {uk: 16.6}}}
  gri: {}
