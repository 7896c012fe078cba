"""`l2s-lab fetch`."""

from argparse import Namespace

from l2s_lab.course.commands import complain
from l2s_lab.data import CorpusUnavailable, fetch_corpus
from l2s_lab.data.downloads import SOURCES


def fetch(args: Namespace) -> int:
    status = 0
    for name, source in SOURCES.items():
        try:
            for split in source.sha256:
                print(fetch_corpus(name, split))
        except CorpusUnavailable as error:
            complain(error)
            status = 1
    return status
