"""Documents, topics, judgments and runs, as files."""

DATASET_PREFIX = "irds:"  # before a name of ir_datasets, wherever a file is due
