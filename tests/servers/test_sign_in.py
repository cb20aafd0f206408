"""TLS and each way of signing in, against a proxy on loopback that demands it."""

import base64
import hashlib
import hmac
import logging
import re
import ssl
from dataclasses import fields, replace
from pathlib import Path
from urllib.parse import parse_qsl, quote

import pytest
import trustme
from cryptography.hazmat.primitives import serialization

from swkeys.cli.local.process import LOOPBACK
from swkeys.cluster.connection import Cluster, ConnectionSettings, Denied, Unavailable, path_of
from swkeys.cluster.connection.settings import variable_of
from swkeys.errors import SwkeysError
from tests.support.proxy import Proxy, Reply

AUTHORITY = trustme.CA()
SECRET = "pä55:w/rd"
AWS = {
    "AWS_ACCESS_KEY_ID": "TESTKEY",
    "AWS_SECRET_ACCESS_KEY": "test-secret",
    "AWS_SESSION_TOKEN": "test-token",
}


def server_tls(host=LOOPBACK, *, wants_certificate=False):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    AUTHORITY.issue_cert(host).configure_cert(context)
    if wants_certificate:
        AUTHORITY.configure_trust(context)
        context.verify_mode = ssl.CERT_REQUIRED
    return context


def saved(path, content):
    path.write_bytes(content)
    return str(path)


@pytest.fixture
def ca_file(tmp_path):
    return saved(tmp_path / "ca.pem", AUTHORITY.cert_pem.bytes())


def answers(proxy, **settings):
    return "version" in Cluster(ConnectionSettings(proxy.url, **settings)).request("GET", "/")


def admitting(is_right):
    def rule(request, forward):
        if not is_right(request):
            return Reply.error(401, "security_exception", f"bad {request.headers.get('authorization')}")
        return forward(replace(request, headers={"content-type": request.headers["content-type"]}))

    return rule


def header_is(scheme, secret):
    expected = f"{scheme} {base64.b64encode(secret.encode()).decode()}"
    return admitting(lambda request: request.headers.get("authorization") == expected)


@pytest.mark.filterwarnings("ignore:Unverified HTTPS")
def test_certificates_are_verified_unless_told_otherwise(url, ca_file):
    with Proxy(url, tls=server_tls()) as proxy:
        with pytest.raises(Unavailable, match=r"Can't verify.*--ca-file"):
            answers(proxy)
        assert answers(proxy, ca_file=ca_file)
        assert answers(proxy, insecure=True)
    with Proxy(url, tls=server_tls("other.test")) as proxy, pytest.raises(Unavailable, match="mismatch"):
        answers(proxy, ca_file=ca_file)


def test_a_ca_file_saved_on_windows_is_read(url, tmp_path):
    content = b"\xef\xbb\xbf" + AUTHORITY.cert_pem.bytes().replace(b"\n", b"\r\n")
    with Proxy(url, tls=server_tls()) as proxy:
        assert answers(proxy, ca_file=saved(tmp_path / "ca.pem", content))


def test_tls_to_a_plain_port_says_so(url):
    with pytest.raises(Unavailable, match="does not speak TLS"):
        Cluster(url.replace("http", "https")).send("GET", "/")


def test_client_certificates(url, ca_file, tmp_path):
    client = AUTHORITY.issue_cert("worker.test")
    certificate = saved(tmp_path / "cert.pem", client.cert_chain_pems[0].bytes())
    key = saved(tmp_path / "key.pem", client.private_key_pem.bytes())
    both = saved(tmp_path / "both.pem", client.private_key_and_cert_chain_pem.bytes())
    locked = serialization.load_pem_private_key(client.private_key_pem.bytes(), None).private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.PKCS8,
        serialization.BestAvailableEncryption(b"x"),
    )
    with Proxy(url, tls=server_tls(wants_certificate=True)) as proxy:
        assert answers(proxy, ca_file=ca_file, client_cert=certificate, client_key=key)
        assert answers(proxy, ca_file=ca_file, client_cert=both)
        with pytest.raises(Unavailable, match="client certificate"):
            answers(proxy, ca_file=ca_file)
        with pytest.raises(SwkeysError, match="passphrase"):
            answers(proxy, client_cert=certificate, client_key=saved(tmp_path / "locked.pem", locked))
        with pytest.raises(SwkeysError, match=r"client certificate .*cert\.pem"):
            answers(proxy, client_cert=certificate)
        with pytest.raises(SwkeysError, match=r"CA file .*missing\.pem: No such file"):
            answers(proxy, ca_file=str(tmp_path / "missing.pem"))


def test_basic_auth_from_settings_or_the_url(url):
    with Proxy(url, header_is("Basic", f"ann:{SECRET}")) as proxy:
        assert answers(proxy, user="ann", password=SECRET)
        assert Cluster(proxy.url.replace("//", f"//ann:{quote(SECRET, safe='')}@")).send("GET", "/")


def test_an_api_key_in_either_form(url):
    with Proxy(url, header_is("ApiKey", "id:key")) as proxy:
        assert answers(proxy, api_key="id:key")
        assert answers(proxy, api_key=base64.b64encode(b"id:key").decode())


def test_a_rejected_secret_reaches_no_message_or_log(url, caplog):
    caplog.set_level(logging.DEBUG)
    with Proxy(url, header_is("ApiKey", "id:key")) as proxy, pytest.raises(Denied, match="401") as raised:
        answers(proxy, api_key="S3CRET")
    assert "SWKEYS_API_KEY" in str(raised.value)
    assert "S3CRET" not in f"{raised.value!r} {vars(raised.value)} {caplog.text}"


def has_valid_signature(request):
    """Signature Version 4 worked out from the bytes on the wire, without botocore."""
    form = (
        r"AWS4-HMAC-SHA256 Credential=TESTKEY/(\d+/eu-west-1/es/aws4_request), SignedHeaders=(\S+), \w+=(\w+)"
    )
    if not (header := re.fullmatch(form, request.headers.get("authorization", ""))):
        return False
    scope, signed, signature = header.groups()
    query = sorted(parse_qsl(request.target.partition("?")[2], keep_blank_values=True))
    canonical = [
        request.method,
        quote(request.path),
        "&".join(f"{quote(name, safe='')}={quote(value, safe='')}" for name, value in query),
        "".join(f"{name}:{request.headers[name]}\n" for name in signed.split(";")),
        signed,
        hashlib.sha256(request.body).hexdigest(),
    ]
    digest = hashlib.sha256("\n".join(canonical).encode()).hexdigest()
    key = b"AWS4test-secret"
    for part in (*scope.split("/"), f"AWS4-HMAC-SHA256\n{request.headers['x-amz-date']}\n{scope}\n{digest}"):
        key = hmac.digest(key, part.encode(), "sha256")
    return key.hex() == signature and request.headers["x-amz-security-token"] == "test-token"


def test_every_setting_is_documented():
    page = (Path(__file__).parents[2] / "docs/reference/connecting.md").read_text()
    for setting in fields(ConnectionSettings):
        assert f"`--{setting.name.replace('_', '-')}`" in page
        assert f"`{variable_of(setting.name)}`" in page


def test_aws_signatures_cover_path_query_and_body(url, index, ca_file, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    for name, value in AWS.items():
        monkeypatch.setenv(name, value)
    with Proxy(url, admitting(has_valid_signature), server_tls()) as proxy:
        signed = Cluster(ConnectionSettings(proxy.url, ca_file=ca_file, aws_region="eu-west-1"))
        options = {"routing": "a b+c/é", "refresh": True}
        signed.request("PUT", path_of(index, "_doc", "a b/é"), {"text": "日本語"}, params=options)
        found = signed.request(
            "GET", path_of(f"{index}*,{index}", "_search"), params={"preference": "_shards:0"}
        )
        assert found["hits"]["hits"][0]["_source"] == {"text": "日本語"}
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "another")
        with pytest.raises(Denied):
            answers(proxy, ca_file=ca_file, aws_region="eu-west-1")
    assert "test-token" not in caplog.text
