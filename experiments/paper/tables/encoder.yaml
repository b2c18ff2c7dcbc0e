title: A pretrained encoder as one more clue
kind: stages
rows:
  best: {against: best}
  best_encoder: {against: best}
