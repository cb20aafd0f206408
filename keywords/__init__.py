"""Text to keywords, with no network and no Celery: idf is an argument.

`Extractor` runs five stages, each a subpackage: `reading`, `analysis` (by one of the `languages`),
`proposing`, `scoring` and `choosing`.
"""
