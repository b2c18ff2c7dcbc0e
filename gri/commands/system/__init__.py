"""From the arguments of a command to its typed settings, with Hydra between them."""
