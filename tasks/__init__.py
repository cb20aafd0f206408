"""Celery over `ingest`. `mount` adds swkeys to an app of your own."""

from swkeys.tasks.mounting import mount

__all__ = ["mount"]
