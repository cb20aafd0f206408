"""Extraction in a process of its own, where a crash or a hang harms nothing else."""
