"""Documents, topics, judgments and runs, as files."""
