"""What a paper needs of a sweep: tests between settings, and tables and figures as files."""
