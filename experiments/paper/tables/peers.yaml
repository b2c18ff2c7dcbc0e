title: Every loss of IsoVec
kind: precision
rows:
  baseline: {}
  isovec_l2: {}
  isovec_proc: {}
  isovec_proc_init: {}
  isovec: {}
  rsim: {}
  rsim_u: {}
  evs_u: {}
  gri: {}
