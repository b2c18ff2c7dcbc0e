"""What candidate sources and feature groups share: tables for a run, and values for a batch."""
