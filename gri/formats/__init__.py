"""Readers and writers that induction and search share. No torch."""
