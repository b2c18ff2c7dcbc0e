# Dev and test pairs play no part. The numbers were chosen on Arabic and Ukrainian dev.
_target_: gri.graph.forms.GraphForm
thr: ${thr}
vectors: null  # a target-language vector file for the edges; by default, the target vectors
transductive: false
weighted: true  # false gives every edge a weight of 1
output: smoothed  # what is mapped: plain (U), smoothed (A U) or convolved (U_m)

# After skip-gram, the graph has every word.
stems: true  # ours: join the forms of each source word
neighbors: 16  # a word's nearest, of which those with a cosine of thr or more are joined to it
source_weight: 0  # such an edge weighs its cosine times this, in the source
target_weight: 0.08  # and in the target, which is then smoothed too; much more blurs the words

# The Procrustes loss then pulls on pairs that the model induces.
rounds: 2  # of inducing them; 0 leaves this out
induced_share: 0.5  # of the source words, the surest
pull: 0.3  # the share of the way to its translation that a word with no edge goes
lr: 0.00002  # Adam's, for the weights of output=convolved; higher rates score lower
