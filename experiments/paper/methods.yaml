# The rows of the tables: a label, and the keys of `gri train` that make the run.
# Every table that names a method shares its runs.

baseline:
  label: Baseline
  keys: experiment=baseline

# IsoVec, each loss near its published weight beta. Against IsoVec's own code on the demo, Proc-Init
# at beta=0.2 aligns the seeds as alpha=0.88 does here: (1 - alpha) / alpha = beta / (1 - beta) / 1.83.
# The other losses borrow that factor, which was not measured for them.
isovec_l2:
  label: IsoVec L2
  keys: experiment=isovec loss=l2 alpha=0.943
isovec_proc:
  label: IsoVec Proc
  keys: experiment=isovec loss=proc alpha=0.786
isovec_proc_init:
  label: IsoVec Proc-Init
  keys: experiment=isovec alpha=0.88
isovec:
  label: IsoVec Proc-Init, light pull
  keys: experiment=isovec
rsim:
  label: IsoVec RSIM
  keys: experiment=isovec loss=rsim alpha=0.9945
rsim_u:
  label: IsoVec RSIM-U
  keys: experiment=isovec loss=rsim_u alpha=0.943
evs_u:
  label: IsoVec EVS-U
  keys: experiment=isovec loss=evs_u alpha=0.786

# The paper read literally: the dev and test pairs are in its graph.
paper_l2:
  label: GRI l2
  keys: experiment=gri_transductive loss=l2
  paper_graph: true
paper_proc_init:
  label: GRI proc_init
  keys: experiment=gri_transductive loss=proc_init
  paper_graph: true
paper_proc:
  label: GRI proc
  keys: experiment=gri_transductive
  paper_graph: true
paper_equal:
  label: GRI proc, equal edge weights
  keys: experiment=gri_transductive graph.weighted=false
  paper_graph: true
paper_leak_free:
  label: GRI proc, training pairs only
  keys: experiment=baseline loss=proc alpha=0.7 graph=inductive graph.stems=false graph.output=convolved
    graph.rounds=0 graph.target_weight=0 graph.withheld_words=0
  paper_graph: true

# The weights of paper_proc, used otherwise. Nothing is trained again.
paper_blanked:
  label: GRI proc, dev and test vectors blanked
  keys: experiment=gri_transductive graph._target_=experiments.paper.blanking.BlankedForm
  paper_graph: true
  weights_of: paper_proc
paper_plain:
  label: GRI proc, mapped before the convolution
  keys: experiment=gri_transductive graph.output=plain
  paper_graph: true
  weights_of: paper_proc

# The paper's ablation.
no_graph_l2:
  label: GRI l2, no graph
  keys: experiment=baseline loss=l2 alpha=0.7
no_graph_proc_init:
  label: GRI proc_init, no graph
  keys: experiment=baseline loss=proc_init alpha=0.7
no_graph_proc:
  label: GRI proc, no graph
  keys: experiment=baseline loss=proc alpha=0.7

# The paper's parts, with a graph of every word and no leak.
gri_paper:
  label: The paper's parts
  keys: experiment=gri_paper
gri_paper_frozen:
  label: The paper's parts, weights not trained
  keys: experiment=gri_paper graph.lr=0
  weights_of: gri_paper

# Our form, and its parts.
gri:
  label: Ours
  keys: experiment=gri
gri_equal:
  label: Ours, equal edge weights
  keys: experiment=gri graph.weighted=false
gri_plain:
  label: Ours, mapped before the convolution
  keys: experiment=gri graph.output=plain
  weights_of: gri
gri_no_pull:
  label: Ours, no pull on induced pairs
  keys: experiment=gri graph.rounds=0
  weights_of: gri
gri_frozen:
  label: Ours, attention not trained
  keys: experiment=gri graph.attention_lr=0
  weights_of: gri
gri_convolved:
  label: Ours, with W0 and W1 trained too
  keys: experiment=gri graph.output=convolved
  weights_of: gri
gri_no_graph:
  label: Ours, no graph
  keys: experiment=gri graph=none
gri_no_loss:
  label: Ours, no isomorphism loss
  keys: experiment=gri loss=none

# The reference engine.
exact_baseline:
  label: Baseline, exact
  keys: experiment=baseline engine=exact
exact_l2:
  label: GRI l2, no graph, exact
  keys: experiment=baseline loss=l2 alpha=0.7 engine=exact
exact_proc_init:
  label: GRI proc_init, no graph, exact
  keys: experiment=baseline loss=proc_init alpha=0.7 engine=exact
exact_proc:
  label: GRI proc, no graph, exact
  keys: experiment=baseline loss=proc alpha=0.7 engine=exact

# experiment=best, a stage at a time. Only `subwords` and `best` are trained.
subwords:
  label: Subwords and rarer words, ranked by CSLS
  keys: experiment=best loss=none retrieval=csls lexicon_words=1
best_csls:
  label: With anchored contexts
  keys: experiment=best retrieval=csls lexicon_words=1
  weights_of: best
best_vectors:
  label: With the reranker, on meaning and frequency
  keys: experiment=best retrieval.rounds=0 retrieval.features.seeds=null retrieval.features.endings=null retrieval.features.spelling=null retrieval.features.names=null lexicon_words=1
  weights_of: best
best_spelling:
  label: With spelling
  keys: experiment=best retrieval.rounds=0 retrieval.features.seeds=null retrieval.features.endings=null lexicon_words=1
  weights_of: best
best_no_feedback:
  label: With the seeds' forms and endings
  keys: experiment=best retrieval.rounds=0 lexicon_words=1
  weights_of: best
best:
  label: With self-training (experiment=best)
  keys: experiment=best lexicon_words=1
best_encoder:
  label: With multilingual BERT
  keys: experiment=best retrieval.encoder=google-bert/bert-base-multilingual-cased lexicon_words=1
  weights_of: best

# Its later stages with fewer seeds, on vectors that saw none.
seeds_500:
  label: 500 seed words
  keys: experiment=best loss=none lexicon_words=1 retrieval._target_=experiments.paper.fewer_seeds.FewerSeeds +retrieval.first_words=500
  weights_of: subwords
seeds_1000:
  label: 1,000 seed words
  keys: experiment=best loss=none lexicon_words=1 retrieval._target_=experiments.paper.fewer_seeds.FewerSeeds +retrieval.first_words=1000
  weights_of: subwords
seeds_all:
  label: All seed words
  keys: experiment=best loss=none lexicon_words=1
  weights_of: subwords
