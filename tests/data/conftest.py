import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gri.data.sources import downloads


class Site(ThreadingHTTPServer):
    """Serves `files` on loopback. Each request first uses up one of the path's `faults`."""

    daemon_threads = False  # so that closing waits until `sent` is final

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.requests = {}, {}, []
        self.honours_ranges, self.sent = True, 0


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        site.requests.append((self.path, start))
        fault = (site.faults.get(self.path) or [None]).pop(0)
        if isinstance(fault, int) or self.path not in site.files:
            self.send_error(fault or 404)
            return
        start *= site.honours_ranges
        body = site.files[self.path][start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        body = body[: len(body) // 2] if fault == "cut" else body
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 16)
        with suppress(ConnectionError):
            for at in range(0, len(body), 1 << 14):
                site.sent += self.wfile.write(body[at : at + (1 << 14)])

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch, tmp_path):
    monkeypatch.setenv("GRI_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloads, "_FIRST_WAIT_SECONDS", 0)
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
