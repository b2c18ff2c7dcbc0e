"""Training one run on several processes."""
