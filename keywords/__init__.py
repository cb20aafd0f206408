"""Text to terms, to a graph, to scores. No network and no Celery: idf is an argument."""
