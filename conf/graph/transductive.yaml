# The paper read literally: dev and test pairs are in the graph, so their answers leak.
defaults:
  - inductive
  - _self_

transductive: true
stems: false
output: convolved
target_weight: 0
withheld_words: 0
rounds: 0
