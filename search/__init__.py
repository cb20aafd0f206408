"""Searches with facets and keyword boosting. `web` serves them, and `graph` draws their pictures."""
