"""The paper's translation scores and regression models."""
