#!/usr/bin/env bash
# The sweep behind the presets: alpha x thr x loss, over the graph of experiment=gri.
#
#   experiments/sweep/run.sh runs/sweep data=files data.source_text=ar.txt data.target_text=en.txt ...
#
# The folder also gets dev.csv: `gri report`'s settings.csv without the test scores, which must not
# choose. The dev.csv beside this script is that of Arabic Wikipedia; docs/paper.md has its keys.
set -euo pipefail
out=${1:?usage: run.sh FOLDER [key=value ...]}
shift

gri train -m experiment=gri epochs=2 max_words=25000 \
    loss=anchor,proc_init alpha=0.3,0.7,0.95 thr=0.15,0.3 \
    "$@" "out=$out"
gri report "runs=$out" pages=none
python - "$out" <<'END'
import sys

import pandas as pd

settings = pd.read_csv(f"{sys.argv[1]}/report_files/settings.csv").dropna(axis=1, how="all")
settings.filter(regex=r"^(?!test\.)").to_csv(f"{sys.argv[1]}/dev.csv", index=False)
END
