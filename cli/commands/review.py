"""`swkeys review`: the page for correcting tags, and its JSON API."""

import os
import re
import secrets
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from swkeys.cli.options.connection import cluster_options
from swkeys.cli.options.listening import listening_options, serve
from swkeys.cli.options.setup import across_aliases_option
from swkeys.errors import SwkeysError

if TYPE_CHECKING:
    from fastapi import FastAPI

    from swkeys.cluster.connection import Cluster

_TOKEN_VARIABLE = "SWKEYS_REVIEW_TOKEN"
_WARNING = (
    "Other machines can reach this port, and the token travels unencrypted. Put an HTTPS proxy before it."
)


@click.command("review", short_help="Serve the page for correcting tags.")
@click.argument("index")
@listening_options(8002)
@across_aliases_option
@cluster_options
def command(
    index: str,
    host: str,
    port: int,
    allow_host: tuple[str, ...],
    across_aliases: bool,
    cluster: "Cluster",
) -> None:
    """Serve the page on which people correct the tags of INDEX, and its JSON API.

    It prints a link with a new token. To keep one token, as for a CMS, put it in SWKEYS_REVIEW_TOKEN.
    """
    given = os.environ.get(_TOKEN_VARIABLE, "").strip()
    if given and not re.fullmatch(r"[\w.~+/=-]{16,}", given, re.ASCII):
        raise SwkeysError(f"{_TOKEN_VARIABLE} needs at least 16 letters or digits, and no spaces.")
    token = given or secrets.token_urlsafe(24)

    from swkeys.keywords.warmup import warm_up
    from swkeys.review.app import create_app
    from swkeys.review.index import ReviewedIndex

    reviewed = ReviewedIndex(cluster, index)

    def make_app(hosts: Sequence[str]) -> "FastAPI":
        warm_up()
        return create_app(reviewed, token, hosts, across_aliases=across_aliases)

    # A token of the owner's lasts, so it stays out of logs.
    serve(host, port, allow_host, make_app, _WARNING, "" if given else f"#token={token}")
