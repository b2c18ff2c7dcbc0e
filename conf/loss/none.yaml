# Plain skip-gram.
