"""Automatic keyword tagging for OpenSearch and Elasticsearch."""
