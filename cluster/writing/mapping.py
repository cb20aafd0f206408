"""Our object in an index's mapping: recognising it, and adding what it lacks."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from swkeys import mappings
from swkeys.cluster.connection import Cluster, ClusterError, NotFound, Unavailable
from swkeys.cluster.reading.indices import Schema, joined_names
from swkeys.cluster.reading.queries import all_of, count_by_index
from swkeys.cluster.setups import FACET_ALIAS, Setup
from swkeys.cluster.tags import OUR_KEYS, STEPS, leads_to, under, value_at
from swkeys.cluster.writing.nested import nested_around
from swkeys.cluster.writing.safety import Refusal, inferred_fields

_OURS = mappings.load("tags")
_MOST_INDICES = 10_000


def _ours(target: str) -> dict[str, Any]:
    """Returns the mapping of our object. LlamaIndex adds `.keyword` to a filter's field in `metadata`."""
    if not leads_to("metadata", target):
        return _OURS
    return under("properties.terms.fields", {"keyword": {"type": "keyword", "doc_values": False}}, _OURS)


def _parts(schema: Schema, target: str) -> Mapping[str, Any]:
    parts: Mapping[str, Any] = mapping_at(schema.mappings, target).get("properties", {})
    return parts


def _place_of(target: str) -> str:
    return ".".join(f"properties.{name}" for name in target.split("."))


def mapping_at(whole: Mapping[str, Any], target: str) -> Mapping[str, Any]:
    return value_at(whole, _place_of(target)) or {}


def is_our_mapping(field: Mapping[str, Any]) -> bool:
    """Returns whether it is our object, of any format or as a cluster guesses it for a copy of tagged
    documents.
    """
    names = field.get("properties", {}).keys()
    is_object = field.get("type", "object") == "object"
    return is_object and "fingerprint" in names and names <= OUR_KEYS | {FACET_ALIAS}


def has_our_mapping(schema: Schema, target: str) -> bool:
    return is_our_mapping(mapping_at(schema.mappings, target))


def is_guessed(schema: Schema, target: str) -> bool:
    """Returns whether dynamic mapping chose the types, as in an owner's `_reindex` of a tagged index."""
    parts = _parts(schema, target)
    steps = (parts[name] for name in STEPS if name in parts)
    return _keyword_form(parts) != "terms" or any(step.get("similarity") != "boolean" for step in steps)


def _keyword_form(parts: Mapping[str, Any]) -> str | None:
    terms = parts.get("terms", _OURS["properties"]["terms"])
    forms = {"terms": terms} | {f"terms.{name}": form for name, form in terms.get("fields", {}).items()}
    return next((name for name, form in forms.items() if form.get("type") == "keyword"), None)


def require_free_targets(name: str, schema: Schema, setup: Setup) -> None:
    for each in setup.of_every_target():
        _require_free_target(name, schema, each)


def _require_free_target(name: str, schema: Schema, setup: Setup) -> None:
    target, nested = setup.target, setup.nested
    if nested and nested not in nested_around(schema, target):
        raise Refusal(
            f"{nested} of {name} is not mapped as nested, so its objects can't get tags. Map it so."
        )
    if nested and any(leads_to(nested, path) for path in inferred_fields(schema)):
        raise Refusal(
            f"{nested} of {name} holds a semantic field, whose model a write of {target} would run."
        )
    for path, field in schema.fields().items():
        is_plain = field.get("type", "object") == ("nested" if path == nested else "object") and field.get(
            "enabled", True
        )
        if path != target and leads_to(path, target) and not is_plain:
            raise Refusal(
                f"{path} of {name} is no plain object, so it can't hold {target}. Choose another --target."
            )
    if not has_our_mapping(schema, target):
        if any(leads_to(target, path) for path in schema.fields()):
            raise Refusal(f"{name} has a field {target} of its own. Choose another name with --target.")
    elif "properties" in (parts := _parts(schema, target)).get("weights", {}) or not _keyword_form(parts):
        raise Refusal(
            f"{name} is a copy of tagged documents, but its mapping of {target} can't hold a facet. "
            "Copy them again, into an index that is set up first."
        )


def complete_mapping(cluster: Cluster, name: str, schema: Schema, setup: Setup) -> None:
    complete_mappings(cluster, {name: schema}, setup)


def complete_mappings(cluster: Cluster, schemas: Mapping[str, Schema], setup: Setup) -> None:
    """Adds the fields that these indices lack, in one change for all that lack the same."""
    lacking = defaultdict(list)
    for name, schema in schemas.items():
        added: dict[str, Any] = {}
        for each in (setup, *setup.further):
            target = each.target
            parts, wanted = _parts(schema, target), dict(_ours(target)["properties"])
            if setup.has_guessed_mapping:
                wanted[FACET_ALIAS] = {"type": "alias", "path": f"{target}.{_keyword_form(parts)}"}
            if missing := {key: field for key, field in wanted.items() if key not in parts}:
                added = under(_place_of(target), _OURS | {"properties": missing}, added)
                if each.nested:  # its settings can't change, and a mapping that leaves them out would do that
                    kept = {**mapping_at(schema.mappings, each.nested), **mapping_at(added, each.nested)}
                    added = under(_place_of(each.nested), kept, added)
        if added:
            lacking[json.dumps(added)].append(name)
    for body, names in ((body, names) for body, group in lacking.items() for names in joined_names(group)):
        try:
            cluster.client.indices.put_mapping(index=names, body=body)
        except (Unavailable, NotFound):
            raise
        except ClusterError as error:
            raise Refusal(
                f"Our mapping can't be added to {names}. {error} Then run: swkeys setup '{setup.name}'"
            ) from None


def with_our_mapping(whole: Mapping[str, Any], target: str) -> dict[str, Any]:
    """Returns an index's mappings for a copy of it, with our object as it is today."""
    return under(_place_of(target), _ours(target), whole)


def indices_with_tags(cluster: Cluster) -> set[str]:
    """Returns the indices that hold tagged documents, under any target."""
    fields = cluster.client.field_caps(index="*", fields="*.fingerprint,*.terms")["fields"]
    targets = [name.removesuffix(".terms") for name in fields if name.endswith(".terms")]
    tagged = [
        all_of(*({"exists": {"field": f"{target}.{part}"}} for part in ("terms", "fingerprint")))
        for target in targets
        if f"{target}.fingerprint" in fields
    ]
    return set(count_by_index(cluster, "*", {"bool": {"should": tagged}}, _MOST_INDICES)) if tagged else set()
