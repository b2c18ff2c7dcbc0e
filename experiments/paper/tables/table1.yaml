title: Translation with English of the same domain
kind: precision
rows:
  baseline: {published: {p1: {bn: 13.1, uk: 13.9, ta: 10.8}}}
  isovec_l2: {published: {p1: {bn: 16.3, uk: 16.5, ta: 11.1}}}
  isovec_proc: {published: {p1: {bn: 16.6, uk: 16.0, ta: 10.7}}}
  isovec_proc_init: {published: {p1: {bn: 16.9, uk: 17.1, ta: 11.8}}}
  paper_l2: {published: {p1: {bn: 17.28, uk: 18.75, ta: 13.47}}}
  paper_proc_init: {published: {p1: {bn: 19.83, uk: 21.37, ta: 15.27}}}
  paper_proc: {published: {p1: {bn: 20.52, uk: 27.97, ta: 18.97}}}
  isovec: {}
  gri_paper: {}
  gri: {}
