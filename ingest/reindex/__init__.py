"""Copying an index into a new one, tagged."""
