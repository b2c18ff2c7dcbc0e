"""Linear maps that bring two vector spaces into one."""
