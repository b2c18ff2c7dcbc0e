title: What the test dictionary gives away
kind: precision
rows:
  baseline: {}
  paper_leak_free: {}
  paper_proc: {}
  paper_equal: {against: paper_proc}
  paper_blanked: {}
  paper_plain: {}
