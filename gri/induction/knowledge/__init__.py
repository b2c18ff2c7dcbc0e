"""What some pairs teach of two languages, and what that says of a batch of source words."""
