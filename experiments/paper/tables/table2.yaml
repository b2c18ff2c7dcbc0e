title: Translation with English of another domain
kind: precision
english: other
rows:
  baseline: {published: {p1: {bn: 9.7, uk: 10.2, ta: 7.5}}}
  isovec_proc_init: {published: {p1: {bn: 15.5, uk: 17.3, ta: 10.9}}}
  paper_l2: {published: {p1: {bn: 13.97, uk: 17.32, ta: 11.93}}}
  paper_proc_init: {published: {p1: {bn: 19.75, uk: 21.32, ta: 17.12}}}
  paper_proc: {published: {p1: {bn: 19.80, uk: 26.49, ta: 18.99}}}
  gri: {}
