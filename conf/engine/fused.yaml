# A compiled SGD kernel, which takes turns with the isomorphism loss.
_target_: gri.skipgram.fused.FusedEngine
lr: 0.05  # falls linearly to 0
loss_every: 1000000  # words of text between steps of the isomorphism loss; 0 is each slab
graph_lr: 0.001  # Adam's, for the convolution's weights
draws: 3  # on a CPU, four words share draws · negatives negatives; fewer is faster, and learns less
reuse: 6  # such a negative serves so many fours of words in a row
least_step: 0.4  # on a CPU, a row's smaller steps are taken by chance, and larger; 0 takes them all
