"""`l2s-lab fetch`."""

from argparse import Namespace

from l2s_lab.course.commands import complain
from l2s_lab.data import CorpusUnavailable, fetch_corpus

SPLITS = {
    "conll2000": "train test",
    "ewt": "train dev test",
    "atis": "train dev test",
    "wnut17": "train dev test",
}


def fetch(args: Namespace) -> int:
    status = 0
    for name, splits in SPLITS.items():
        try:
            for split in splits.split():
                print(fetch_corpus(name, split))
        except CorpusUnavailable as error:
            complain(error)
            status = 1
    return status
