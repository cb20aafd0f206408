"""Facet and boosted queries, the JSON API and the web page."""
