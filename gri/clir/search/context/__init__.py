"""`translation=context`: a run's translations, weighed by the collection and the whole query."""
