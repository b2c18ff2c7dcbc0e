title: A pretrained encoder as one more feature
kind: stages
rows:
  best: {against: best}
  best_encoder: {against: best}
