title: What the convolution adds
kind: precision
rows:
  gri_plain: {against: gri}
  gri_no_pull: {against: gri}
  gri_frozen: {against: gri}
  gri_convolved: {against: gri}
  gri_paper_frozen: {against: gri_paper}
