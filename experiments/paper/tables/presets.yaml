title: The presets that see no answer
kind: precision
rows:
  baseline: {}
  gri_paper: {}
  gri: {}
