"""The commands. Modules here import heavy libraries inside functions, so `--help` stays quick."""
