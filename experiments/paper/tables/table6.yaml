title: The words that a method fixes and breaks
kind: changes
rows:
  paper_proc:
    against: no_graph_proc
    published: {noun: {uk: 51}, verb: {uk: 21}, adjective: {uk: 20}}
  gri: {}
