defaults:
  - common
  - skipgram
  - _self_
  - engine: fused
  - trainer: default
  - trainer.accelerator: cpu

out: ???  # the vector file, in word2vec text format
text: ???  # a file, a folder or a glob, of plain text, JSON Lines, USFM, FLExText or ELAN
lang: null  # its language, as in uk, for the rules of casing and marks
letters: null  # signs that are letters in this orthography, as in "':+"
spelling: null  # a file of two columns, of spellings that count as one
keep_case: false  # true if a capital is another letter
