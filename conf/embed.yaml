defaults:
  - common
  - skipgram
  - _self_
  - engine: fused
  - trainer: default
  - trainer.accelerator: cpu

out: ???  # the vector file, in word2vec text format
text: ???  # a file, a folder or a glob, of plain text or JSON Lines
lang: null  # its language, as in uk, for the rules of casing and marks
