# It trains nothing: it ranks the runs that the other tables have left.
title: How well each measure ranks runs by P@1
kind: measures
rows: {}
