"""Normalising, Procrustes and nearest neighbours, as pure functions on tensors or arrays."""
