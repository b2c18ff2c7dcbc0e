"""An editor's verdicts: what a retrieval learns from them, and how they bind its answers."""
