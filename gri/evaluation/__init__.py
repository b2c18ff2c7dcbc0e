"""P@k, coverage and error analysis, of a finished run or one in training."""
