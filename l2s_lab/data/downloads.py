"""The corpora that the lessons use: from a folder of yours, the cache, or the web."""

import hashlib
import os
import warnings
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from l2s_lab.data.corpora import Column, Corpus, read_corpus


class CorpusUnavailable(OSError):
    """There is no copy of a corpus, and none could be downloaded. The message is one line."""


class Source(NamedTuple):
    """Where a corpus is kept and where it comes from. In both, {} stands for the split."""

    file: str
    url: str
    sha256: dict[str, str]  # of each split
    zip_sha256: str | None = None  # if the URL is an archive of all the splits
    names: Mapping[str, str] = {}  # what stands for {}, where that is not the split's own name


_GITHUB = "https://raw.githubusercontent.com"
SOURCES = {
    "conll2000": Source(
        "conll2000/{}.txt",
        f"{_GITHUB}/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28"
        "/packages/corpora/conll2000.zip",
        {
            "train": "82033cd7a72b209923a98007793e8f9de3abc1c8b79d646c50648eb949b87cea",
            "test": "73b7b1e565fa75a1e22fe52ecdf41b6624d6f59dacb591d44252bf4d692b1628",
        },
        "01e65164f268366e7caa0db92332a1955d081908c87016e2c7640c3c5279b7cd",
    ),
    "ewt": Source(
        "ud_en_ewt/en_ewt-ud-{}.conllu",
        f"{_GITHUB}/UniversalDependencies/UD_English-EWT"
        "/4c89b5833a70aa5ed3a00bad2f23f57992cc7df8/en_ewt-ud-{}.conllu",
        {
            "train": "3fb78e2b55482c8ee00caa653af436c88c9e5bc9a73ce26e4ae3ddc79d2b7e7b",
            "dev": "531a54ff90d6ab12201c5a50c3e78e6ddac4de69abc4bce5d275d3cd29efe2b6",
            "test": "e266e515a0a7547657ed3d90d9ba46487d6bd251f27ad4269d4e8a427c8555cd",
        },
    ),
    "atis": Source(
        "ud_en_atis/en_atis-ud-{}.conllu",
        f"{_GITHUB}/UniversalDependencies/UD_English-Atis"
        "/2576468e38f0435fc1b1c6e9c496275ed659324c/en_atis-ud-{}.conllu",
        {
            "train": "5ca42cf533a2ed85f1eeaa01af01c7141f8df7b19410de60ca078e3611ae9e14",
            "dev": "1c1e6e61bc82bf5b664052efb1657afa556cd8798c066f695f46c7fe4fb64688",
            "test": "03e49728952f8781490a85561ec0836a5e9afbc28f42a5bfe68a800f40faa258",
        },
    ),
    "wnut17": Source(
        "wnut17/{}",
        f"{_GITHUB}/leondz/emerging_entities_17/e52a2d2a71ac1a051ca2d532eef28653c5c02603/{{}}",
        {
            "train": "731820e13f71af324c6b55a1575ec2ce59fbaa2a0806f8f0400b98d56cd6a7a5",
            "dev": "e053b752b8155113ca66e7db08af5f2f5f43ab993694e4774f1ec5bad42312d8",
            "test": "2aa79b764e56ec9264a1b30fdd9b70195bd00ff400b62edd8f399d5f13c178f0",
        },
        names={
            "train": "wnut17train.conll",
            "dev": "emerging.dev.conll",
            "test": "emerging.test.annotated",
        },
    ),
}


def load_corpus(
    name: str,
    split: str,
    *,
    label: Column | None = None,
    columns: Sequence[Column] | None = None,
) -> Corpus:
    """`X, y` for a split of one of the course's corpora.

    "conll2000" has chunks, "wnut17" has entities, and "ewt" and "atis" have parts of speech.
    """
    return read_corpus(fetch_corpus(name, split), label=label, columns=columns, as_is=True)


def fetch_corpus(name: str, split: str) -> Path:
    """The file of the "train", "dev" or "test" split of "conll2000", "ewt", "atis" or "wnut17".

    Looks in the folder that L2S_LAB_DATA names, then in the cache, and then downloads, unless
    L2S_LAB_OFFLINE is 1. Raises `CorpusUnavailable` if all that fails.
    """
    if name not in SOURCES:
        raise ValueError(f"The corpus must be one of {', '.join(SOURCES)}; got {name!r}.")
    source = SOURCES[name]
    if (name, split) == ("conll2000", "dev"):
        raise ValueError("CoNLL-2000 has no dev split: hold out the last tenth of train.")
    if split not in source.sha256:
        raise ValueError(f"The split must be one of {', '.join(source.sha256)}; got {split!r}.")
    part = source.names.get(split, split)
    file, url, sha256 = source.file.format(part), source.url.format(part), source.sha256[split]

    folder = os.environ.get("L2S_LAB_DATA")
    if folder and (own := Path(folder).expanduser() / file).is_file():
        if not _matches(own, sha256):
            warnings.warn(f"{own} differs from {url}, so results may differ too.", stacklevel=2)
        return own
    cached = _cache() / file
    if _matches(cached, sha256):
        return cached

    def unavailable(cause: str) -> CorpusUnavailable:
        verb = "unzip" if source.zip_sha256 else "save"
        return CorpusUnavailable(
            f"The {name} corpus is not here and {cause}. Try again online, or {verb} {url} "
            f"so that DIR/{file} exists and set L2S_LAB_DATA=DIR."
        )

    if os.environ.get("L2S_LAB_OFFLINE", "").strip().lower() not in ("", "0", "false", "no"):
        raise unavailable("L2S_LAB_OFFLINE forbids a download")
    from l2s_lab.data.transfer import download  # requests is slow to import

    try:
        if source.zip_sha256:
            archive = cached.with_name(f"{name}.zip")
            download(url, source.zip_sha256, archive)
            with zipfile.ZipFile(archive) as members:
                members.extract(file, _cache())
        else:
            download(url, sha256, cached)
    except ConnectionError as error:
        raise unavailable(str(error)) from error
    except OSError as error:
        raise unavailable(f"it could not be saved ({error})") from error
    return cached


def _cache() -> Path:
    import pooch

    return Path(pooch.os_cache("l2s-lab"))


def _matches(path: Path, sha256: str) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == sha256
