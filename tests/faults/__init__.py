"""Faults on real processes, with a writer at work throughout."""
