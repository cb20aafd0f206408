"""OpenSearch with its security plugin, which is fetched with Maven."""

import json
import shutil
import subprocess

import trustme
from cryptography.hazmat.primitives import serialization

from swkeys.cli.local.packages import cache_folder
from swkeys.cli.local.servers import opensearch
from swkeys.cluster.connection import Cluster, ConnectionSettings
from tests.support.elasticsearch import PASSWORD
from tests.support.maven import cached, unpack

VERSION = "2.19.1"
_FOLDER = f"opensearch-{VERSION}-security"
_PLUGIN = "plugins/opensearch-security"
_SETTINGS = {
    "plugins.security.allow_default_init_securityindex": True,
    "plugins.security.ssl.transport.pemcert_filepath": "node.pem",
    "plugins.security.ssl.transport.pemkey_filepath": "node.key",
    "plugins.security.ssl.transport.pemtrustedcas_filepath": "authority.pem",
}


def _with_plugin(plain):
    def build(home):
        shutil.copytree(plain, home)
        unpack(f"org.opensearch.plugin:opensearch-security:{VERSION}.0:zip", home / _PLUGIN)

    return cached(_FOLDER, build)


def _write_certificates(folder):
    """The plugin demands TLS between nodes, even of a single one."""
    authority = trustme.CA()
    issued = authority.issue_cert("localhost")
    authority.cert_pem.write_to_path(folder / "authority.pem")
    issued.cert_chain_pems[0].write_to_path(folder / "node.pem")
    key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None)
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    (folder / "node.key").write_bytes(key.private_bytes(*form))


def secured_opensearch(roles):
    """A node that is not started yet. Each role has a user of its name; `cluster` signs in as `admin`."""
    node = opensearch(VERSION.rpartition(".")[0], settings=_SETTINGS, extend=_with_plugin)
    plugin = cache_folder() / _FOLDER / _PLUGIN
    _write_certificates(node.config)
    config = shutil.copytree(plugin / "config", node.config / "opensearch-security")
    command = ["bash", plugin / "tools/hash.sh", "-p", PASSWORD, "--rounds", "4"]
    hashed = subprocess.check_output(command, env=node.environment, text=True).split()[-1]
    members = {name: {"users": [name]} for name in roles} | {"all_access": {"users": ["admin"]}}
    for file, records in (
        ("roles", roles),
        ("roles_mapping", members),
        ("internal_users", {name: {"hash": hashed} for name in ("admin", *roles)}),
    ):
        meta = {"_meta": {"type": file.replace("_", ""), "config_version": 2}}
        (config / f"{file}.yml").write_text(json.dumps(meta | records))
    node.cluster = Cluster(ConnectionSettings(node.url, "admin", PASSWORD))
    return node
