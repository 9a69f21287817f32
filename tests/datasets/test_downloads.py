"""Downloading, against a server on the loopback address."""

import hashlib
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from omicslib import InputError, datasets
from omicslib.base.folders import bundled
from omicslib.datasets.sources import downloads

CONTENT = b"".join(b"gene%d\tvalue\n" % i for i in range(20_000))
PINNED = "/lab/tool/abc/data/a.tsv"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        server.requests.append((self.path, start))
        start *= server.ranges
        status, wait = server.script.pop(0) if server.script else (server.status, None)
        status = status if self.path in server.paths else 404
        self.send_response(206 if start and status == 200 else status)
        if wait:
            self.send_header("Retry-After", wait)
        if server.says_length:
            self.send_header("Content-Length", str(len(server.body) - start))
        self.end_headers()
        self.wfile.write(server.body[start:][: server.cut])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), Handler)
    vars(server).update(requests=[], script=[], waits=[], status=200, body=CONTENT, paths=[PINNED])
    vars(server).update(cut=None, ranges=True, says_length=True, address=f"http://127.0.0.1:{server.server_port}")
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    entry = {"repository": "lab/tool", "commit": "abc", "source_path": "data/a.tsv", "bytes": len(CONTENT)}
    entry["sha256"] = hashlib.sha256(CONTENT).hexdigest()
    monkeypatch.setattr(downloads, "FILES", {f"{name}/a.tsv": entry for name in ("icell", "tcga-gbm", "mutsig")})
    monkeypatch.setattr(downloads, "HOST", server.address)
    monkeypatch.setattr(time, "sleep", server.waits.append)
    monkeypatch.setenv("OMICSLIB_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("OMICSLIB_MIRROR", raising=False)
    yield server
    server.shutdown()
    server.server_close()


def kept(tmp_path):
    return {path.name: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".lock"}


@pytest.mark.parametrize("quiet", ["1", ""])
def test_a_file_is_downloaded_once_from_its_pinned_address(server, tmp_path, monkeypatch, quiet):
    monkeypatch.setenv("TQDM_DISABLE", quiet)
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(datasets.fetch, ["icell/a.tsv"] * 3)) == {tmp_path / "data/icell/a.tsv"}
    assert kept(tmp_path) == {"a.tsv": CONTENT}
    assert server.requests == [(PINNED, 0)]


def test_a_plain_fetch_leaves_out_the_sets_that_no_notebook_uses(server):
    assert [path.parent.name for path in datasets.fetch_sets()] == ["icell", "tcga-gbm"]
    assert [path.parent.name for path in datasets.fetch_sets(["mutsig"])] == ["mutsig"]


@pytest.mark.parametrize("name", ["a.tsv", ".a.tsv.partial"])
def test_a_damaged_local_copy_or_part_is_replaced(server, tmp_path, name):
    (tmp_path / "data/icell").mkdir(parents=True)
    (tmp_path / "data/icell" / name).write_bytes(b"damaged")
    assert datasets.fetch("icell/a.tsv").read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("status", "body"), [(200, CONTENT[:5000]), (200, CONTENT.upper()), (200, CONTENT * 2), (404, b"")], ids=range(4)
)
def test_a_wrong_or_refused_download_leaves_no_file(server, tmp_path, status, body):
    server.status, server.body = status, body
    with pytest.raises(InputError, match="could not be downloaded"):
        datasets.fetch("icell/a.tsv")
    assert kept(tmp_path) == {}


@pytest.mark.parametrize("says_length", [True, False])
def test_a_transfer_that_is_cut_again_and_again_is_resumed(server, says_length):
    server.cut, server.says_length = 1 << 15, says_length
    assert datasets.fetch("icell/a.tsv").read_bytes() == CONTENT
    assert [start for _, start in server.requests] == list(range(0, len(CONTENT), 1 << 15))


def test_a_server_that_ignores_ranges_is_given_up_on_while_it_cuts_and_then_sends_the_whole_file(server):
    server.cut, server.ranges = 1 << 15, False
    with pytest.raises(InputError, match="the transfer was cut"):
        datasets.fetch("icell/a.tsv")
    server.cut = None
    assert datasets.fetch("icell/a.tsv").read_bytes() == CONTENT


def test_a_busy_server_is_asked_again_after_growing_waits_or_the_one_that_it_names(server):
    server.script = [(429, "7"), (503, None), (500, "soon")]
    assert datasets.fetch("icell/a.tsv").read_bytes() == CONTENT
    assert server.waits == [7, 2, 4]


@pytest.mark.parametrize(("wait", "requests"), [("1800", 1), ("date", 1), (None, 7)])
def test_a_rate_limit_says_when_to_come_back_and_what_has_arrived_is_kept(server, wait, requests):
    wait = formatdate(time.time() + 1800, usegmt=True) if wait == "date" else wait
    datasets.fetch("icell/a.tsv")
    server.cut, server.script = 1 << 15, [(200, None)] + [(429, wait)] * requests
    with pytest.raises(InputError, match=r"HTTP 429.*again in 30 minutes, at \d\d:\d\d.*OMICSLIB_MIRROR"):
        datasets.fetch_sets()
    server.cut, server.requests = None, []
    assert [path.read_bytes() for path in datasets.fetch_sets()] == [CONTENT] * 2
    assert server.requests == [(PINNED, 1 << 15)]


@pytest.mark.parametrize("layout", [PINNED, "/icell/a.tsv"])
def test_a_mirror_is_a_proxy_or_a_copy_of_the_data_folder(server, monkeypatch, layout):
    monkeypatch.setenv("OMICSLIB_MIRROR", f"{server.address}/mirror/")
    server.paths = [f"/mirror{layout}"]
    assert datasets.fetch("icell/a.tsv").read_bytes() == CONTENT
    assert all(path.startswith("/mirror/") for path, _ in server.requests)


@pytest.mark.parametrize(("name", "advice"), [("icell", "your own `layers`"), ("tcga-gbm", '`data` to "example"')])
def test_offline_the_error_names_the_address_the_folder_and_the_parameter_that_avoids_it(server, name, advice):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match=rf"^{name}/a\.tsv: .*{server.address}{PINNED}.*OMICSLIB_DATA.*{advice}$"):
        datasets.fetch(f"{name}/a.tsv")
    assert not any(server.waits)


def test_an_unknown_set_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match="tcga-gbm"):
        datasets.fetch_sets(["gbm"])


def test_every_set_is_credited():
    credits = bundled("data/README.md").read_text(encoding="utf-8")
    assert [name for name in datasets.SETS if f"`{name}`" not in credits] == []


def test_colleagues_can_read_a_downloaded_file(server):
    earlier = os.umask(0o022)
    try:
        assert datasets.fetch("icell/a.tsv").stat().st_mode & 0o777 == 0o644
    finally:
        os.umask(earlier)
