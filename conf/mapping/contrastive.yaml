# Supervised VecMap, refined against hard negatives (ContrastiveBLI, stage C1).
_target_: gri.mapping.contrastive.contrastive
_partial_: true
rounds: 2 # confident pairs join the seeds between rounds
steps: 200 # in each round
rate: 1.5
decay: 0.99 # of the rate, at each step
negatives: 150 # in each language, for each seed
mine_every: 25 # steps between searches for negatives
words: 20000 # the most frequent of each side may be negatives, or be paired
added: 10000 # the most pairs that join the seeds
