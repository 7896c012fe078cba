"""Fetching corpora, from a server of our own on the loopback interface."""

import gzip
import hashlib
import io
import re
import socket
import threading
import zipfile
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from l2s_lab.data import CorpusUnavailable, downloads, fetch_corpus, load_corpus, transfer

TEXT = b"He PRP B-NP\nran VBD B-VP\n\n"
CORPUS = [[("He", "PRP"), ("ran", "VBD")]], [["B-NP", "B-VP"]]


def sha256(data):
    return hashlib.sha256(data).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self.path)
        body = server.files[self.path]
        fault = server.first_faults.pop(0) if server.first_faults else server.fault
        if fault == "silent":
            server.finished.wait(5)
            return
        if fault == "hung up":
            return
        sent = body[:10] if fault in ("truncated", "cut off") else body
        self.send_response({"missing": 404, "busy": 503, "throttled": 429}.get(fault, 200))
        if fault == "compressed":
            sent = gzip.compress(body)
            self.send_header("Content-Encoding", "gzip")
        if fault != "of unknown size":
            self.send_header("Content-Length", str(len(body if fault == "cut off" else sent)))
        self.end_headers()
        self.wfile.write(sent)

    def log_message(self, *args):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("zipped/train.txt", TEXT)
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.files = {"/train.txt": TEXT, "/all.zip": archive.getvalue()}
    server.requests, server.fault, server.finished = [], None, threading.Event()
    server.first_faults = []
    url, hashes = f"http://127.0.0.1:{server.server_port}", {"train": sha256(TEXT)}
    sources = {
        "plain": downloads.Source("plain/{}.txt", url + "/{}.txt", hashes),
        "zipped": downloads.Source(
            "zipped/{}.txt", url + "/all.zip", hashes, sha256(archive.getvalue())
        ),
    }
    monkeypatch.setattr(downloads, "SOURCES", sources)
    monkeypatch.setattr(downloads, "_cache", lambda: tmp_path / "cache")
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    monkeypatch.delenv("L2S_LAB_DATA", raising=False)
    monkeypatch.delenv("L2S_LAB_OFFLINE", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.finished.set()
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("name", ["plain", "zipped"])
def test_a_corpus_is_downloaded_once_and_then_works_offline(server, monkeypatch, name):
    assert load_corpus(name, "train") == load_corpus(name, "train") == CORPUS
    monkeypatch.setenv("L2S_LAB_OFFLINE", "1")
    assert load_corpus(name, "train") == CORPUS
    assert len(server.requests) == 1


@pytest.mark.parametrize("name", ["plain", "zipped"])
@pytest.mark.parametrize("fault", ["truncated", "cut off", "missing"])
def test_a_failed_download_leaves_nothing_and_can_be_tried_again(server, tmp_path, name, fault):
    server.fault = fault
    with pytest.raises(CorpusUnavailable, match=f"DIR/{name}/train.txt.*L2S_LAB_DATA") as error:
        fetch_corpus(name, "train")
    assert "\n" not in str(error.value)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    server.fault = None
    assert load_corpus(name, "train") == CORPUS


@pytest.mark.parametrize("fault", ["busy", "throttled", "cut off", "truncated", "hung up"])
def test_a_passing_fault_is_retried(server, fault):
    server.first_faults = [fault, fault]
    assert load_corpus("plain", "train") == CORPUS
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    "fault, cause, attempts",
    [
        ("missing", "the server answered 404 Not Found", 1),
        ("busy", "the server answered 503 Service Unavailable", 3),
        ("cut off", "the download was cut off", 3),
        ("truncated", "did not match its checksum", 3),
        ("hung up", "closed connection without response", 3),
    ],
)
def test_a_lasting_fault_is_named(server, fault, cause, attempts):
    server.fault = fault
    with pytest.raises(CorpusUnavailable, match=cause):
        fetch_corpus("plain", "train")
    assert len(server.requests) == attempts


@pytest.mark.parametrize(
    "proxy, cause",
    [
        ("http://ada:secret@127.0.0.1:{}", "the proxy failed .*refused"),
        ("socks5://ada:secret@127.0.0.1:{}", "proxy|SOCKS"),
        ("gopher://ada:secret@127.0.0.1:{}", "the proxy setting cannot be used"),
        ("http://ada:secret@127.0.0.1:x{}", "the proxy setting cannot be used"),
    ],
)
def test_a_proxy_is_blamed_for_its_own_faults(server, monkeypatch, proxy, cause):
    for name in "no_proxy", "NO_PROXY":
        monkeypatch.delenv(name, raising=False)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", proxy.format(deaf.getsockname()[1]))
        with pytest.raises(CorpusUnavailable, match=cause) as error:
            fetch_corpus("plain", "train")
    assert not {"secret", "checksum"}.intersection(re.findall(r"\w+", str(error.value)))


def test_a_cache_that_cannot_be_written_is_named(server, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be", encoding="utf-8")
    with pytest.raises(CorpusUnavailable, match="could not be saved .*cache"):
        fetch_corpus("plain", "train")


@pytest.mark.parametrize("form", [None, "compressed", "of unknown size"])
def test_a_text_bar_counts_the_bytes_sent_and_is_then_wiped(server, monkeypatch, capsys, form):
    server.fault = form
    monkeypatch.setattr(transfer, "bar_options", lambda: {"leave": False})  # as in a terminal
    monkeypatch.setattr(transfer, "tqdm", partial(transfer.tqdm, mininterval=0, miniters=1))
    assert load_corpus("plain", "train") == CORPUS
    *_, last, wipe, end = capsys.readouterr().err.split("\r")
    assert last.startswith(f"{len(TEXT)}.0B" if form == "of unknown size" else "100%")
    assert (wipe.strip(), end) == ("", "")


def test_a_silent_server_is_given_up_on(server, monkeypatch):
    server.fault = "silent"
    monkeypatch.setattr(transfer, "TIMEOUT", (1, 0.05))
    with pytest.raises(CorpusUnavailable, match="Timeout"):
        fetch_corpus("plain", "train")


@pytest.mark.parametrize("name", ["plain", "zipped"])
def test_a_damaged_cache_is_repaired(server, name):
    fetch_corpus(name, "train").write_bytes(TEXT[:12])
    assert load_corpus(name, "train") == CORPUS


def test_offline_means_no_request(server, monkeypatch):
    monkeypatch.setenv("L2S_LAB_OFFLINE", "1")
    with pytest.raises(CorpusUnavailable, match="L2S_LAB_OFFLINE"):
        fetch_corpus("plain", "train")
    assert server.requests == []


def test_the_data_folder_comes_first_and_is_never_written(server, tmp_path, monkeypatch):
    own = tmp_path / "own" / "plain" / "train.txt"
    own.parent.mkdir(parents=True)
    own.write_bytes(TEXT)
    monkeypatch.setenv("L2S_LAB_DATA", str(tmp_path / "own"))
    assert fetch_corpus("plain", "train") == own
    own.write_bytes(TEXT[:12])
    with pytest.warns(UserWarning, match="differs from"):
        assert fetch_corpus("plain", "train").read_bytes() == TEXT[:12]
    assert server.requests == []
    assert fetch_corpus("zipped", "train").is_relative_to(tmp_path / "cache")


@pytest.mark.parametrize(
    "name, split, message",
    [("conll2000", "dev", "no dev split"), ("ptb", "test", "ewt"), ("ewt", "valid", "dev")],
)
def test_unknown_corpora_and_splits(name, split, message):
    with pytest.raises(ValueError, match=message):
        fetch_corpus(name, split)
