"""Elastic's own test builds, fetched with Maven. They hold the server and its security, but few modules."""

import json
import re
import subprocess
from dataclasses import replace
from functools import partial

from swkeys.cli.local.packages import installed
from swkeys.cli.local.servers import SHORT_RUN, SearchNode
from swkeys.cluster.connection import Cluster, ConnectionSettings
from tests.support.maven import cached, fetch, unpack

PASSWORD = "only-for-a-test"

_MAPPER_EXTRAS = """\
name=mapper-extras
description=rank_features
version={0}
elasticsearch.version={0}
java.version=1.8
classname=org.elasticsearch.index.mapper.MapperExtrasPlugin
"""


def has_rank_features(version):
    """Elastic publishes the module apart from its full distribution only up to 7.17."""
    return version.startswith("7.")


def _build(version, home):
    unpack(f"org.elasticsearch.distribution.integ-test-zip:elasticsearch:{version}:zip", home.parent)
    (home / "logs").mkdir(exist_ok=True)
    if has_rank_features(version):
        (module := home / "modules" / "mapper-extras").mkdir()
        fetch(f"org.elasticsearch.plugin:mapper-extras-client:{version}", module)
        (module / "plugin-descriptor.properties").write_text(_MAPPER_EXTRAS.format(version))


def elasticsearch(version, *, roles=None):
    """A node that is not started yet.

    With `roles` its security is on, and each role has a user of its name. `cluster` signs in as `admin`.
    """
    java_home = installed("openjdk=21") / "lib" / "jvm"
    home = cached(f"elasticsearch-{version}", partial(_build, version))
    # Field-level security needs more than the basic licence.
    settings = {"xpack.security.enabled": bool(roles), "xpack.license.self_generated.type": "trial"}
    settings["indexing_pressure.memory.limit"] = "50%"  # for the test of a document that is too large
    node = SearchNode("Elasticsearch", home, java_home, heap="1g", java_options=SHORT_RUN, settings=settings)
    if roles:
        # In files: the index that would hold users and API keys needs analysers that these builds lack.
        users, members = node.config / "users", node.config / "users_roles"
        users.touch()
        members.touch()
        (node.config / "roles.yml").write_text(
            "".join(f"{n}:\n  {json.dumps(r)}\n" for n, r in roles.items())
        )
        add = ["useradd", "admin", "-p", PASSWORD, "-r", "superuser"]
        subprocess.run([home / "bin" / "elasticsearch-users", *add], env=node.environment, check=True)
        hashed = users.read_text().strip().removeprefix("admin:")
        users.write_text("".join(f"{name}:{hashed}\n" for name in ("admin", *roles)))
        members.write_text("".join(f"{name}:{name}\n" for name in roles) + "superuser:admin\n")
        node.cluster = Cluster(ConnectionSettings(node.url, "admin", PASSWORD))
    return node


_BOOST = re.compile(rb'\{"rank_feature":\{"field":"(?:[^"\\]|\\.)*","linear":\{\},"boost":[^{}]*\}\}')


def without_rank_features(request, forward):
    """A proxy rule that drops the clause for documents of format 1, which these builds can't parse."""
    return forward(replace(request, body=_BOOST.sub(b'{"match_none":{}}', request.body)))
