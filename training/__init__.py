"""Rebuilds the two model files in keywords/data. Needs the `train` dependency group."""
