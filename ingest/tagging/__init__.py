"""Tagging one batch of stored documents, and listing those that fail."""
