"""Proxies, certificates and odd URLs, as `info URL` and `fetch` meet them. All is on loopback."""

import base64
import gc
import os
import shutil
import socket
import ssl
import subprocess

import pytest

from gem_stream.sources import opendota, retries
from tests.live.support import Clock, MockRelay, Request, bodies

PASSWORD = "pr0xy-passw0rd"


@pytest.fixture(autouse=True)
def _only_loopback(monkeypatch, tmp_path):
    """Every name and address leads to this machine, and no proxy is set."""
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest: resolve("127.0.0.1", *rest))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("NO_PROXY", "other.test")  # or the system's own settings would count
    monkeypatch.setattr(opendota, "time", clock := Clock())
    monkeypatch.setattr(retries, "time", clock)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["info", "fetch"])
def error_of(request, run, monkeypatch):
    """Runs a command against a URL, and gives its one line of output."""

    def error_of(url):
        monkeypatch.setenv(opendota.URL_VARIABLE, url)
        done = run(request.param, url if request.param == "info" else 1)
        (line,) = done.err.splitlines()
        assert done.code == 3 and PASSWORD not in line
        return line

    return error_of


class Gone(Request):
    """Answers 410, which ends either command at once. It also stands in for an HTTP proxy."""

    def do_GET(self):
        self.server.asked[self.path] += 1
        self.server.secrets.add(self.headers["Proxy-Authorization"])
        self.answer(self.server.sync.get("status", 410))

    do_CONNECT = do_GET


class Socks(Gone):
    def handle(self):
        self.rfile.read(3)
        self.wfile.write(b"\5\0")
        *_, length = self.rfile.read(5)
        self.server.asked[self.rfile.read(length + 2)[:-2].decode()] += 1
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        super().handle()


class NotSocks(Gone):
    def handle(self):
        self.rfile.read(3)
        self.wfile.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")


def server(handler=Gone, tls=None, **options):
    started = MockRelay({}, **options)
    started.RequestHandlerClass, started.address = handler, f"127.0.0.1:{started.server_port}"
    if tls:
        accept = started.socket.accept
        started.get_request = lambda: (tls.wrap_socket(accept()[0], server_side=True), None)
    return started


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """The file of a self-signed certificate for relay.test, and a server's context with it."""
    if not shutil.which("openssl"):
        pytest.skip("there is no openssl on PATH")
    folder = tmp_path_factory.mktemp("tls")
    line = (
        "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -keyout key.pem -out certificate.pem "
        "-subj /CN=relay.test -addext subjectAltName=DNS:relay.test"
    )
    subprocess.run(line.split(), cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "certificate.pem", folder / "key.pem")
    return folder / "certificate.pem", context


def test_an_http_proxy_gets_the_request_and_its_password(error_of, monkeypatch):
    with server() as proxy:
        monkeypatch.setenv("HTTP_PROXY", f"crew:{PASSWORD}@{proxy.address}")
        assert "answers 410" in error_of("http://relay.test:1/match")
    assert [url.startswith("http://relay.test:1/match/") for url in proxy.asked] == [True]
    assert proxy.secrets == {f"Basic {base64.b64encode(f'crew:{PASSWORD}'.encode()).decode()}"}


def test_a_socks_proxy_gets_the_request(error_of, monkeypatch):
    with server(Socks) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy.address}")
        assert "answers 410" in error_of("http://relay.test:1/match")
    assert proxy.asked["relay.test"] == 1


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_socks_proxy_that_is_none_is_named(error_of, monkeypatch):
    with server(NotSocks) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy.address}")
        assert "ALL_PROXY does not speak SOCKS5" in error_of("http://relay.test:1/match")
    gc.collect()  # httpcore leaves that socket open, and no later test should be blamed


@pytest.mark.parametrize(
    ("host", "no_proxy", "is_direct"),
    [
        ("relay.test", "fd00::/8", False),
        ("[fd00::7]", "other.test, fd00::/8", True),
        ("192.0.2.7", "192.0.2.0/24", True),
        ("192.0.2.7", "192.0.2.8,[::1],*.test,://", False),
        ("a.relay.test", "fd00::/8,.relay.test", True),
        ("relay.test", "*", True),
        ("127.0.0.1", "other.test", True),
        ("localhost", "other.test", True),
    ],
)
def test_no_proxy(error_of, monkeypatch, host, no_proxy, is_direct):
    with server() as proxy, server() as own:
        monkeypatch.setenv("ALL_PROXY", f"http://{proxy.address}")
        monkeypatch.setenv("NO_PROXY", no_proxy)
        assert "answers 410" in error_of(f"http://{host}:{own.server_port}/match")
    assert (len(own.asked), len(proxy.asked)) == (is_direct, not is_direct)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_that_wants_a_password_is_named(error_of, monkeypatch, scheme):
    with server(status=407) as proxy:
        monkeypatch.setenv(f"{scheme.upper()}_PROXY", f"http://crew:{PASSWORD}@{proxy.address}")
        line = error_of(f"{scheme}://relay.test:1/match")
    assert f"{scheme.upper()}_PROXY answers 407" in line and "USER:PASSWORD@" in line


@pytest.mark.parametrize(
    ("scheme", "cause"),
    [("http", "ALL_PROXY cannot be reached"), ("socks4", "ALL_PROXY is no http, https or socks5")],
)
def test_a_proxy_that_cannot_be_used_is_named(error_of, monkeypatch, scheme, cause):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and never listening
        port = closed.getsockname()[1]
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://crew:{PASSWORD}@127.0.0.1:{port}")
        assert cause in error_of(f"http://relay.test:{port}/match")


def test_a_certificate_is_trusted_only_once_it_is_named(error_of, monkeypatch, certificate):
    file, context = certificate
    with server(tls=context) as own:
        url = f"https://relay.test:{own.server_port}/match"
        assert "certificate is not trusted (self" in error_of(url)
        monkeypatch.setenv("SSL_CERT_FILE", str(file))
        assert "answers 410" in error_of(url)
        assert "not valid for 'other.test'" in error_of(url.replace("relay", "other"))


@pytest.mark.parametrize("content", [None, "no certificate"])
def test_a_bad_file_of_certificates_stops_https_alone(error_of, monkeypatch, tmp_path, content):
    if content:
        (tmp_path / "issuers.pem").write_text(content)
    monkeypatch.setenv("SSL_CERT_FILE", "issuers.pem")
    with server() as own:
        assert "SSL_CERT_FILE cannot be read" in error_of(f"https://{own.address}/match")
        assert "answers 410" in error_of(f"http://{own.address}/match")


@pytest.mark.parametrize("token", ["a%23b", "a%2Fb", "a%3Fb%25c", "caf%C3%A9"])
def test_an_escape_in_a_url_is_sent_as_it_is(error_of, token):
    with server() as own:
        assert "answers 410" in error_of(f"http://{own.address}/{token}/")
    assert [path.split("/")[1] for path in own.asked] == [token]


def test_a_whole_broadcast_comes_through_a_proxy(run, monkeypatch):
    def as_a_proxy(request):
        request.name = request.name.removeprefix("http://relay.test:1/a%2Fb/")

    with MockRelay(bodies(), as_a_proxy) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url.removesuffix("/match"))
        done = run("info", "http://relay.test:1/a%2Fb", "--format", "json")
    assert done.code == 0 and done.json["kind"] == "broadcast"
