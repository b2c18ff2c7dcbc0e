# @package _global_
# BM25 with RM3, which gains on headlines and, unlike the paper's feedback, loses little on questions.
feedback: rm3
