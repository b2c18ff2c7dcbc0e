# The paper to the letter: autograd and Adam on the joint loss.
_target_: gri.skipgram.exact.ExactEngine
lr: 0.001
batch_size: 16384  # labelled pairs
warmup: 0.25  # the share of the run over which the rate rises
