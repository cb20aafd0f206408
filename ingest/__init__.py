"""Tag a batch, follow an index, backfill, reindex. No Celery."""
