"""A Node server, and nginx with files of its own and as a proxy for Node. Both listen on loopback alone."""

import contextlib
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from support.data import REQUIRED
from support.processes import eventually

_NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr crit;
events {}
http {
    log_format connections '$connection'; access_log access.log connections;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
    default_type text/html;
    limit_conn_zone $binary_remote_addr zone=clients:1m;
    server {
        listen 127.0.0.1:%(port)d; listen 127.0.0.1:%(tls_port)d ssl;
        ssl_certificate "%(certificate)s"; ssl_certificate_key "%(certificate)s";
        location /plain/ { alias pages/; }
        location /gzip/ { alias pages/; gzip on; }
        location /chunked/ { alias pages/; ssi on; }
        location /unframed/ { alias pages/; ssi on; chunked_transfer_encoding off; }
        location /closing/ { alias pages/; keepalive_requests 2; }
        location /impatient/ { alias pages/; keepalive_timeout 5ms; }
        location /limited/ { alias pages/; limit_conn clients 4; limit_conn_status 429; limit_rate 8k; }
        location /moved/ { rewrite ^/moved/(.*) /gzip/$1 permanent; }
        location /dropped/ { return 444; }
        location /node/ { proxy_pass http://%(upstream)s/; proxy_http_version 1.1; proxy_buffering off; }
    }
}
"""


def _program(name):
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if not path and not REQUIRED:
        pytest.skip(f"{name} is not installed")
    assert path, f"{name} is not installed"
    return path


@contextlib.contextmanager
def _running(*command):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def node(pages):
    """Gives its address. `/HOW/NAME` sends the file `NAME` of the folder `pages` in one of `node_server.js`'s ways."""
    with _running(_program("node"), Path(__file__).with_name("node_server.js"), pages) as process:
        yield f"127.0.0.1:{int(process.stdout.readline())}"


@contextlib.contextmanager
def nginx(folder, upstream, certificate):
    """Gives its origins by scheme. It serves `folder/pages`, and logs each request's connection in `access.log`."""
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        port, tls_port = first.getsockname()[1], second.getsockname()[1]
    values = {"port": port, "tls_port": tls_port, "upstream": upstream, "certificate": certificate.as_posix()}
    (folder / "nginx.conf").write_text(_NGINX % values)
    with _running(_program("nginx"), "-e", "stderr", "-p", folder, "-c", "nginx.conf") as process:
        # It writes this file once it listens.
        assert eventually(lambda: (folder / "nginx.pid").exists() or process.poll() is not None)
        assert process.poll() is None
        yield {"http": f"http://127.0.0.1:{port}", "https": f"https://127.0.0.1:{tls_port}"}
