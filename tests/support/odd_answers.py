"""Odd but real ways to send a page over HTTP/1.1. Each takes the page's bytes and a `random.Random`."""

import gzip
import zlib

from support.web import Raw

OK = b"HTTP/1.1 200 OK"
INTERIM = {
    "100": b"HTTP/1.1 100 Continue\r\n\r\n",
    "102": b"HTTP/1.1 102 Processing\r\n\r\n",
    "103": b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>; rel=preload; as=style\r\n\r\n",
    "103 with a length": b"HTTP/1.1 103 Early Hints\r\nContent-Length: 7\r\nContent-Type: image/png\r\n\r\n",
    "104": b"HTTP/1.1 104 Upload Resumption Supported\r\n\r\n",
    "199": b"HTTP/1.1 199\r\n\r\n",
}
_CHUNKED = b"Transfer-Encoding: chunked"
_GZIP = b"Content-Encoding: gzip"
_PAUSE = 0.005


def head(*lines, status=OK):
    return b"\r\n".join((status, *lines, b"Content-Type: text/html; charset=utf-8", b"", b""))


def length(size):
    return b"Content-Length: %d" % size


def sized(body, *lines, status=OK):
    return head(*lines, length(len(body)), status=status) + body


def chunks(body, chance, size_line=b"%x", trailer=b""):
    parts = [part for part in _split(body, chance) if part]
    return b"".join(size_line % len(part) + b"\r\n" + part + b"\r\n" for part in parts) + b"0\r\n" + trailer + b"\r\n"


def _split(data, chance):
    cuts = sorted(chance.randrange(len(data) + 1) for _ in range(chance.randint(1, 4)))
    return [data[start:end] for start, end in zip([0, *cuts], [*cuts, len(data)], strict=True)]


def _slowly(data, chance):
    return Raw([piece for part in _split(data, chance) for piece in (_PAUSE, part)])


def _cut(data, chance, *, spared=1):
    return Raw([data[: chance.randint(0, len(data) - spared)], _PAUSE], chance.choice(["close", "reset"]))


def _part(body, chance):
    return body[: chance.randrange(1, len(body) - 20)]


def _miscounted(body, chance):
    part = _part(body, chance)
    return Raw([sized(part), 4 * _PAUSE, body[len(part) :]])


def _range(part, first, total, status=b"HTTP/1.1 206 Partial Content"):
    return sized(part, b"Content-Range: bytes %d-%d/%s" % (first, first + len(part) - 1, total), status=status)


def with_interim(raw, chance):
    """The same answer after some interim ones, which may come ahead of it or in the same packet."""
    first = b"".join(chance.choices(list(INTERIM.values()), k=chance.randint(1, 3)))
    return Raw([first, chance.choice([0, 4 * _PAUSE]), *raw.pieces], raw.then)


# The page arrives whole, and the connection is fit for the next request.
CLEAN = {
    "sized": lambda body, chance: Raw([sized(body)]),
    "sized, slowly": lambda body, chance: _slowly(sized(body), chance),
    "chunked, slowly": lambda body, chance: _slowly(head(_CHUNKED) + chunks(body, chance), chance),
    "chunk extensions": lambda body, chance: Raw([head(_CHUNKED) + chunks(body, chance, b"00%X ;a=b")]),
    "trailers": lambda body, chance: _slowly(head(_CHUNKED) + chunks(body, chance, trailer=b"X-Sum: 1\r\n"), chance),
    "gzip": lambda body, chance: _slowly(sized(gzip.compress(body), _GZIP), chance),
    "gzip in chunks": lambda body, chance: Raw([head(_CHUNKED, _GZIP) + chunks(gzip.compress(body), chance)]),
    "gzip members": lambda body, chance: Raw([sized(b"".join(map(gzip.compress, _split(body, chance))), _GZIP)]),
    "deflate": lambda body, chance: Raw([sized(zlib.compress(body), b"Content-Encoding: deflate")]),
    "bare deflate": lambda body, chance: Raw([sized(zlib.compress(body, wbits=-15), b"Content-Encoding: deflate")]),
    "no such encoding": lambda body, chance: Raw([sized(body, b"Content-Encoding: UTF-8")]),
    "the length twice": lambda body, chance: Raw([sized(body, length(len(body)))]),
    "120 headers": lambda body, chance: Raw([sized(body, *(b"X-%d: a" % number for number in range(120)))]),
    "a header of 70 kB": lambda body, chance: Raw([sized(body, b"Content-Security-Policy: " + b"a " * 35_000)]),
    "line feeds alone": lambda body, chance: Raw([head(length(len(body))).replace(b"\r\n", b"\n") + body]),
    "no reason phrase": lambda body, chance: Raw([sized(body, status=b"HTTP/1.1 200")]),
    "a line break first": lambda body, chance: Raw([b"\r\n" + sized(body)]),
    "a range that is all": lambda body, chance: Raw([_range(body, 0, b"%d" % len(body))]),
    "HTTP/1.0, kept": lambda body, chance: Raw([sized(body, b"Connection: Keep-Alive", status=b"HTTP/1.0 200 OK")]),
}
# The page arrives whole, and the connection is not to be used again.
UNCLEAN = {
    "space before a colon": lambda body, chance: Raw([head(b"Expires : 0", _CHUNKED) + chunks(body, chance)]),
    "a line that is no header": lambda body, chance: Raw([sized(body, b"Warning in line 3")]),
    "a folded header": lambda body, chance: Raw([sized(body, b"X-Note: a\r\n  b")]),
    "chunks and a length": lambda body, chance: Raw([head(length(9), _CHUNKED) + chunks(body, chance)]),
    "says close, stays open": lambda body, chance: Raw([sized(body, b"Connection: close")]),
    "HTTP/1.0, stays open": lambda body, chance: Raw([sized(body, status=b"HTTP/1.0 200 OK")]),
    "ends by closing": lambda body, chance: Raw([head() + body], "close"),
    "closes unannounced": lambda body, chance: Raw([sized(body)], "close"),
    "a line break after": lambda body, chance: Raw([sized(body) + b"\r\n"]),
    "answered twice": lambda body, chance: Raw([sized(body) * 2]),
    "408 when idle": lambda body, chance: Raw([sized(body), _PAUSE, sized(b"", status=b"HTTP/1.1 408 Idle")], "close"),
}
WHOLE = CLEAN | UNCLEAN
# The page arrives whole, and its framing is in doubt if the reader is slow enough to see what follows it.
WHOLE_OR_DOUBTFUL = {
    "stray bytes later": lambda body, chance: Raw([sized(body), _PAUSE, b"<!-- cached -->\r\n"]),
}
# The page does not arrive whole, or nobody can tell that it did.
BROKEN = {
    "sized, cut": lambda body, chance: _cut(sized(body), chance),
    "chunked, cut": lambda body, chance: _cut(head(_CHUNKED) + chunks(body, chance), chance),
    "cut in the head": lambda body, chance: _cut(head(length(len(body))), chance),
    "unframed, cut": lambda body, chance: _cut(head() + body, chance, spared=20),
    "unframed gzip, cut": lambda body, chance: _cut(head(_GZIP) + gzip.compress(body), chance),
    "part of a gzip stream": lambda body, chance: Raw([sized(_part(gzip.compress(body), chance), _GZIP)]),
    "a wrong checksum": lambda body, chance: Raw([sized(gzip.compress(body)[:-8] + bytes(8), _GZIP)]),
    "a length too small": lambda body, chance: Raw([head(length(len(_part(body, chance)))) + body]),
    "a length too small, the rest later": _miscounted,
    "a length of zero": lambda body, chance: Raw([head(length(0)) + body]),
    "two lengths": lambda body, chance: Raw([sized(body, length(len(body) // 2))]),
    "a length that is no number": lambda body, chance: Raw([head(b"Content-Length: -1") + body], "close"),
    "a wrong chunk size": lambda body, chance: Raw(
        [head(_CHUNKED) + b"%x\r\n%s\r\n0\r\n\r\n" % (len(body) // 2, body)]
    ),
    "an empty chunk midway": lambda body, chance: Raw(
        [head(_CHUNKED) + chunks(body[:900], chance)[:-2] + chunks(body[900:], chance)]
    ),
    "chunks unannounced": lambda body, chance: Raw([head() + chunks(body, chance)], "close"),
    "chunks only announced": lambda body, chance: Raw([head(_CHUNKED) + body], "close"),
    "the first bytes": lambda body, chance: Raw([_range(_part(body, chance), 0, b"%d" % len(body))]),
    "the last bytes": lambda body, chance: Raw([_range(body[300:], 300, b"%d" % len(body))]),
    "a range of unknown total": lambda body, chance: Raw([_range(_part(body, chance), 0, b"*")]),
    "a range under 200": lambda body, chance: Raw([_range(_part(body, chance), 0, b"%d" % len(body), OK)]),
    "206 and no range": lambda body, chance: Raw([sized(_part(body, chance), status=b"HTTP/1.1 206 Partial")]),
    "less than its range": lambda body, chance: Raw(
        [sized(_part(body, chance), b"Content-Range: bytes 0-%d/%d" % (len(body) - 1, len(body)))]
    ),
    "only an interim answer": lambda body, chance: Raw([INTERIM["103"]], "close"),
    "an upgrade": lambda body, chance: Raw([b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: h2c\r\n\r\n", sized(body)]),
    "304 with a body": lambda body, chance: Raw([sized(body, status=b"HTTP/1.1 304 Not Modified")]),
    "204 with a body": lambda body, chance: Raw([sized(body, status=b"HTTP/1.1 204 No Content")]),
}
