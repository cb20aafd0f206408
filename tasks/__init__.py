"""The Celery app, and thin tasks over `swkeys.ingest`."""
