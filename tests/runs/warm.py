"""Imported by the process that `processes.Gri` forks from: one run loads all that runs need."""

import os
import tempfile
from pathlib import Path

import gri
import gri.commands.sweeps.sweep
import gri.graph.convolution
from gri.core.console import stderr
from tests.runs.processes import small_task

with tempfile.TemporaryDirectory() as folder:
    os.environ["GRI_CACHE"], stderr.quiet = folder, True
    gri.train(*small_task(Path(folder)), f"out={folder}/run")
    stderr.quiet = False
