title: experiment=best, a stage at a time
kind: stages
rows:
  subwords: {against: subwords}
  best_csls: {against: subwords}
  best_vectors: {against: best_csls}
  best_spelling: {against: best_vectors}
  best_no_feedback: {against: best_spelling}
  best: {against: best_no_feedback}
