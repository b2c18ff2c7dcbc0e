"""A glossary's files. Each module writes one kind."""
