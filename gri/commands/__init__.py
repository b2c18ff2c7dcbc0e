"""One module for each command. Each imports torch only once it has work to do."""
