"""Which indices are followed, and noticing their changes."""
