"""Download one file with pooch, with a progress bar and a plain account of a failure."""

import re
from pathlib import Path

import pooch
import requests
from requests.exceptions import ChunkedEncodingError, ProxyError, SSLError
from tqdm import tqdm

from l2s_lab.bars import bar_options

TIMEOUT = (3, 20)  # seconds to connect, and to wait for more of the file


def download(url: str, sha256: str, path: Path) -> None:
    """Save `url` as `path` once its checksum is right, or raise ConnectionError with the cause."""
    store = pooch.Pooch(path.parent, "", {path.name: sha256}, {path.name: url}, retry_if_failed=2)
    try:
        store.fetch(path.name, downloader=_stream)
    except requests.RequestException as error:
        raise ConnectionError(_cause(error)) from error
    except ValueError as error:
        raise ConnectionError("the download did not match its checksum") from error


def _stream(url: str, path: str, _: object) -> None:
    """Download for pooch, whose own bar would stay in a notebook and miscount a compressed file."""
    try:
        with requests.get(url, stream=True, timeout=TIMEOUT) as response, open(path, "wb") as file:
            response.raise_for_status()
            total = int(response.headers.get("Content-Length", 0))
            with tqdm(total=total, unit="B", unit_scale=True, **bar_options()) as bar:
                for chunk in response.iter_content(2**16):
                    file.write(chunk)
                    bar.update(response.raw.tell() - bar.n if total else len(chunk))
    except (requests.HTTPError, SSLError, requests.ConnectTimeout, ValueError) as error:
        # pooch retries the errors of requests. Only a busy server is worth that, so wrap the rest.
        status = getattr(getattr(error, "response", None), "status_code", 0)
        if status in (408, 429) or status >= 500:
            raise
        raise ConnectionError(_cause(error)) from error


def _cause(error: Exception) -> str:
    """Why a request failed, as a clause on one line, without a proxy's password."""
    root: BaseException = error
    while earlier := root.__cause__ or root.__context__:
        root = earlier
    detail = re.sub(r"[^\s/]*@", "", " ".join(str(root).split()))
    match error:
        case requests.HTTPError(response=requests.Response() as response):
            return f"the server answered {response.status_code} {response.reason}"
        case SSLError():
            return f"a secure connection could not be made ({detail})"
        case requests.ConnectionError() if isinstance(error, ProxyError) or "SOCKS" in str(error):
            return f"the proxy failed ({detail})"
        case ValueError():  # The corpora's addresses are valid, so the proxy's is not.
            return f"the proxy setting cannot be used ({detail})"
        case ChunkedEncodingError():
            return "the download was cut off"
    return f"the download failed ({type(error).__name__}: {detail})"
