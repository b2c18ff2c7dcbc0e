"""The GRI paper's tables, each one command: `python -m experiments.paper --help`."""
