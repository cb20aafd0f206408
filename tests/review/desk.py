"""A small help desk to review, whose tickets are about invoices, printers or gardens."""

import random

from fastapi.testclient import TestClient

from swkeys.review.app import create_app
from swkeys.review.index import ReviewedIndex
from tests.ingest import helpers as h

TOKEN = "a-token-for-the-tests"
MARKUP = '<img src=x onerror="alert(1)">'
_TOPICS = {
    "invoice": ("invoice", "credit card", "refund", "payment", "bank account", "receipt", "subscription"),
    "printer": ("printer", "toner", "paper tray", "print queue", "driver", "scanner", "ink cartridge"),
    "garden": ("garden", "rose bush", "compost", "lawn mower", "greenhouse", "tomato plant", "hedge"),
}


def ticket(topic, number):
    main, *others = _TOPICS[topic]
    one, other = random.Random(number).sample(others, 2)
    text = (
        f"The {main} came with the wrong {one}. I checked the {main} and the {other} again. "
        f"Please look at the {one} of this {main}."
    )
    return {"title": f"A question about the {main}", "text": text}


def create(cluster, name, each=15):
    h.create(cluster, name, shards=2)
    h.put(cluster, name, {f"{topic}-{n}": ticket(topic, n) for topic in _TOPICS for n in range(each)})
    h.tag(cluster, name, "title", "text")
    return name


def terms(cluster, name, id_):
    return h.tags(cluster, name, id_).get("terms", [])


def holders(cluster, name, tag):
    found = h.hits(cluster, name).items()
    return {id_ for id_, hit in found if tag in hit["_source"].get("swkeys", {}).get("terms", ())}


class Reviewer:
    def __init__(self, cluster, name, target=None):
        self.cluster, self.name, self.index = cluster, name, ReviewedIndex(cluster, name)
        headers = {"Authorization": f"Bearer {TOKEN}", "Tag-Field": target or ""}
        self.http = TestClient(create_app(self.index, TOKEN), "http://localhost", headers=headers)

    def get(self, path, **parameters):
        return self._read(self.http.get(f"/api/{path}", params=parameters), 200)

    def post(self, path, status=200, **body):
        return self._read(self.http.post(f"/api/{path}", json=body), status)

    def _read(self, reply, status):
        assert reply.status_code == status, reply.text
        self.index.finish()
        return reply.json()

    def terms(self, id_):
        return terms(self.cluster, self.name, id_)

    def holders(self, tag):
        return holders(self.cluster, self.name, tag)
