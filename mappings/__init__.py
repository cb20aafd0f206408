"""The JSON mappings that swkeys installs, and their loader."""
