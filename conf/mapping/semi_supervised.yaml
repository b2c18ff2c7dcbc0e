# VecMap's self-learning, started from the seeds. For a few dozen of them.
_target_: gri.mapping.stochastic.semi_supervised
_partial_: true
words: 20000 # the most frequent of each side take part
keep: 0.1 # the first share of candidates; it doubles at each stall
patience: 50 # rounds without a gain that make a stall
survey_every: 5 # rounds between all-pairs searches; VecMap has 1
seed: ${seed}
