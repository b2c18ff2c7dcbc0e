"""Phrases: their vectors, and their translation as a whole or word by word."""
