title: Isometry of the two spaces before mapping
kind: isometry
rows:
  baseline: {}
  isovec: {}
  paper_l2:
    published:
      pearson: {bn: 0.47, uk: 0.36, ta: 0.42}
      eigenvector_similarity: {bn: 35.55, uk: 30.64, ta: 69.72}
  paper_proc_init:
    published:
      pearson: {bn: 0.47, uk: 0.36, ta: 0.43}
      eigenvector_similarity: {bn: 31.23, uk: 10.92, ta: 45.56}
  paper_proc:
    published:
      pearson: {bn: 0.49, uk: 0.37, ta: 0.44}
      eigenvector_similarity: {bn: 32.16, uk: 29.53, ta: 62.81}
  gri_paper: {}
  gri: {}
