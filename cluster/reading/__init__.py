"""Reading indices: their settings, checkpoints, changes and samples."""
