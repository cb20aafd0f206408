"""The final comparison of every document with what its writer last sent."""

import json
import re
from collections import defaultdict

from swkeys.cluster.connection import path_of
from swkeys.cluster.tags import STEPS
from swkeys.keywords.core.version import DATA

SUBJECTS = set(re.split(r"\n[#! ]*| > !?", "\n" + (DATA / "subjects.txt").read_text("utf-8")))
HARMS = ("lost", "altered", "revived", "stale")


def _exact(text):
    return json.loads(text, parse_float=str)


def _stored(cluster, index, preference):
    cluster.send("POST", path_of(index, "_refresh"))
    params = {"scroll": "1m", "size": 5000, "sort": "_doc", "preference": preference}
    reply = _exact(cluster.send("POST", path_of(index, "_search"), params=params))
    while hits := reply["hits"]["hits"]:
        assert not reply["_shards"]["failed"], reply["_shards"]
        yield from hits
        scroll = json.dumps({"scroll": "1m", "scroll_id": reply["_scroll_id"]}).encode()
        reply = _exact(cluster.send("POST", "/_search/scroll", scroll))
    cluster.request("DELETE", "/_search/scroll", {"scroll_id": reply["_scroll_id"]}, ignore=(404,))


def _words(*sources):
    return set(re.findall(r"\w+", " ".join(f"{s.get('title', '')} {s['text']}" for s in sources).lower()))


def _are_of(words, terms):
    """Judged by the words alone, and not by our own fingerprint: two articles share few of theirs."""
    unnamed = {term for term in terms if not set(term.split()) <= words}
    return len(terms) > len(unnamed) and unnamed <= SUBJECTS and len(unnamed) <= 3


def _made_from(source, tags):
    terms = tags.get("terms") or []
    stepped = [term for step in STEPS for term in tags.get(step) or ()]
    own = [term for term in terms if term not in (tags.get("inherited") or ())]
    return _are_of(_words(source), own) and sorted(stepped) == sorted(terms)


def _out_of_step(chunks):
    """Whether a parent's chunks lack its tags, or have some that are not from their texts as they are now."""
    shared = {tuple(tags.get("parent_terms") or ()) for _, tags in chunks.values()}
    if len(chunks) == 1 or len(shared) > 1:
        return shared != {()}
    [terms] = shared
    is_held = all({*terms} <= {*(tags.get("terms") or ())} for _, tags in chunks.values())
    return not (is_held and _are_of(_words(*(source for source, _ in chunks.values())), terms))


def audit(writer, preference=None):
    """The ids that came to each of `HARMS`. Empty if all is well."""
    harmed, pages = defaultdict(list), defaultdict(dict)
    expected = {name: sent for name, sent in writer.ledger.items() if sent.source}
    for hit in _stored(writer.cluster, writer.index, preference):
        name, source = hit["_id"], hit["_source"]
        tags = source.pop("swkeys", None) or {}
        parts = [(part, part.pop("tags", None) or {}) for part in source.get("parts", ())]
        if "page" in source:
            pages[source["page"]][name] = source, tags
        if name not in expected:
            harmed["revived"].append(name)
            continue
        sent = _exact(expected.pop(name).source)
        if source.get("text") != sent["text"]:
            harmed["lost"].append(name)
        elif source != sent:
            harmed["altered"].append(name)
        elif not all(_made_from(*each) for each in ((source, tags), *parts)):
            harmed["stale"].append(name)
    for chunks in filter(_out_of_step, pages.values()):
        harmed["stale"] += chunks
    if expected:
        harmed["lost"] += expected
    return dict(harmed)
