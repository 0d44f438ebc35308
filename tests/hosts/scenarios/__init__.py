"""A module for each topic. Its `SCENARIOS` says which hosts run which of its functions."""
