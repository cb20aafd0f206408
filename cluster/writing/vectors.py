"""This decides whether a document's vectors, as an index gives them back, can be written again.

OpenSearch 3 and Elasticsearch 9.2 drop vectors from the stored source by default, and restore them from the
index on reading. Mostly that gives the very numbers that were written.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from swkeys.cluster.connection import Cluster
from swkeys.cluster.reading.feed import hides_vectors
from swkeys.cluster.reading.indices import Index, Schema
from swkeys.cluster.tags import values_at
from swkeys.cluster.writing.source import DocumentError, Source

_DERIVED = "knn.derived_source.enabled"
_MASKED = "which some releases read back as the number 1"
# Elasticsearch allows 0.001 on the squared length. We stay clear of where rounding would decide.
_NEARLY_UNIT = 0.00099


def why_vectors_are_unsafe(index: Index, schema: Schema) -> str | None:
    """Returns the end of a sentence about the index, or None if a write keeps its vectors."""
    if index.setting(_DERIVED) != "true":
        return None
    templates = [rule for named in schema.mappings.get("dynamic_templates", ()) for rule in named.values()]
    if any(_is_vector(rule.get("mapping", {})) for rule in templates):
        return f"maps vectors by a dynamic template, {_MASKED} (index.{_DERIVED})"
    for path, field in schema.fields().items():
        if _is_vector(field) and (trouble := _trouble_with(path, field)):
            return f"has the vector field {path}, {trouble} (index.{_DERIVED})"
    return None


def reprints_vectors(index: Index, schema: Schema) -> bool:
    """Returns whether a source may be read back in other bytes than were written, for its vectors' sake."""
    types = {field.get("type") for field in schema.fields().values()}
    return index.setting("knn") == "true" or bool(types & {"dense_vector", "sparse_vector", "rank_vectors"})


def rescaled_fields(cluster: Cluster, index: Index, schema: Schema) -> list[str]:
    """Returns the fields whose vectors Elasticsearch divides by their length, and multiplies on reading."""
    paths = [
        path
        for path, field in schema.fields().items()
        if field.get("type") == "dense_vector"
        and field.get("similarity") == "cosine"
        and field.get("element_type") not in ("byte", "bit")
    ]
    return paths if paths and hides_vectors(cluster, index) else []


def require_unit_vectors(source: Source, paths: Sequence[str]) -> None:
    """Raises unless these vectors have length 1. Only those are not rescaled, which rounds them anew."""
    for path in paths:
        for vector in values_at(source.leading_to([path]), path):
            if isinstance(vector, list) and abs(math.hypot(*vector) ** 2 - 1) > _NEARLY_UNIT:
                raise DocumentError(
                    f"Its vector {path} is not of length 1, so any write would round it anew. "
                    "Index normalised vectors, or tag documents first."
                )


def _is_vector(field: Mapping[str, Any]) -> bool:
    return field.get("type") == "knn_vector"


def _trouble_with(path: str, field: Mapping[str, Any]) -> str | None:
    method = field.get("method", {})
    if path != path.lower():
        return f"whose name has a capital letter, {_MASKED}"
    if "model_id" in field:
        return "whose trained model may change the numbers that are read back"
    is_cosine = "cosinesimil" in (field.get("space_type"), method.get("space_type"))
    if is_cosine and method.get("engine", "faiss") == "faiss":
        return "which Faiss normalises for the cosine, so a second write could change its numbers"
    return None
