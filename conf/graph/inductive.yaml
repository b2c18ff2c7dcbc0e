# Dev and test pairs play no part. The numbers were chosen on Arabic and Ukrainian dev.
_target_: gri.graph.forms.GraphForm
thr: ${thr}
vectors: null  # a target-language vector file for the edges; by default, the target vectors
transductive: false
weighted: true  # false gives every edge a weight of 1
output: smoothed  # what is mapped: plain (U), smoothed (A U) or convolved (U_m)

# After skip-gram, the graph has every word.
stems: true  # ours: first pool each word with its forms and neighbours, by learnt attention
neighbors: 16  # a word's nearest, of which those with a cosine of thr or more are joined to it
source_weight: 0  # in the convolution, a source word's edges weigh so much less
target_weight: 0.08  # likewise in the target, which is smoothed too; much more blurs the words

# The weights are trained on seeds that neither the loss nor the map has seen.
withheld_words: 1000  # but no more than a fifth of the seeds; 0 trains nothing here
steps: 80  # of Adam, for the attention and then for the convolution
attention_lr: 0.03
lr: 0.0002  # for the weights of output=convolved; much more learns the seeds by heart

# The Procrustes loss then pulls on pairs that the model induces.
rounds: 2  # of inducing them; 0 leaves this out
induced_share: 0.8  # of the source words, the surest
pull: 0.3  # the share of the way to its translation that a word with no edge goes
