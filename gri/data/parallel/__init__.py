"""Seeds from two texts whose lines translate each other."""
