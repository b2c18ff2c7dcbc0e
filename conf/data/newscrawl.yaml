# The paper's data, downloaded: News Crawl 2020 and the MUSE dictionaries.
_target_: gri.data.sources.newscrawl.newscrawl
lang: uk  # the paper has bn, ta and uk
lines: null  # of each corpus; null is the paper's: 1,000,000, but all of uk
english: newscrawl  # or commoncrawl, the paper's other domain
english_lines: null  # null is `lines` if set, else the paper's: 1,000,000, or 33,800,000 of commoncrawl
corpus_url: https://data.statmt.org
dictionary_url: https://dl.fbaipublicfiles.com/arrival/dictionaries
