# Dev and test pairs play no part. For the paper's own convolution: stems=false output=convolved.
_target_: gri.graph.forms.GraphForm
thr: ${thr}
vectors: null  # a target-language vector file for the edges; by default, the target vectors
transductive: false
weighted: true  # false gives every edge a weight of 1
stems: true  # ours: take the output over words that share a stem, which reaches unseen words
stem_share: 0.65  # of the longer word
stem_thr: 0.2  # the least cosine of two such words
output: smoothed  # what is mapped: plain (U), smoothed (A U) or convolved (U_m)
