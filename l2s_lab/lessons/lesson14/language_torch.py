"""A causal language model from Hugging Face. It needs the extra `lm`."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from l2s_lab.tasks.language import LanguageModel, Prediction, Tokens

__all__ = ["HuggingFaceModel", "ModelUnavailable"]

MAX_BATCH = 256  # prefixes in one forward pass
ROUNDING = 0.005  # how far a batch may move a log-probability
SENTENCE_END = re.compile(r"""[.!?。！？؟।]["'”’»」』)\]）]*\s*\Z""")
# After a number, an initial or an abbreviation, a full stop may be in the middle of a sentence.
MID_SENTENCE = re.compile(
    r"(\d|(?<![\w'’])([A-HJ-Z]|[aeip]|[a-zA-Z]\.[a-zA-Z]|Mrs?|Ms|Dr|Prof|St|Mt|[JS]r|vs))\. *\Z"
)


class ModelUnavailable(OSError):
    """A language model could not be downloaded or read, or cannot be scored rightly."""


class HuggingFaceModel(LanguageModel):
    """A model on the CPU, by its name on the Hub or from a folder. An output is one sentence.

    If each prefix of a batch is one token longer than a prefix of the batch before, as in a level
    beam, the key-value cache supplies the rest and the network reads only that token.

    Raises `ModelUnavailable` for a model that cannot be loaded, or cannot be scored in this way.
    """

    def __init__(self, name: str | Path) -> None:
        super().__init__()
        source = str(Path(name).expanduser()) if str(name).startswith("~") else str(name)
        # For the batch before: each prefix's row, the keys and values, and where the padding is.
        self._rows: dict[Tokens, int] = {}
        self._cache: Any = None
        self._mask = torch.empty(0)
        try:
            with _no_progress_bars():
                self.network, self.tokenizer = _load(source)
            self._check_scores()
        except Exception as error:  # the Hub, each file format and each network raise their own
            cause = str(error).strip().partition("\n")[0]
            if isinstance(error, OSError):
                advice = "Check the name and your connection, or give a folder that holds a model"
            else:
                advice = "It must be a causal (left-to-right) transformer, with all its files"
            raise ModelUnavailable(
                f"Could not load the language model {source!r}. {advice}. The cause: {cause}"
            ) from error

        config = self.network.config.get_text_config()
        limits = (getattr(config, key, None) for key in ("max_position_embeddings", "max_seq_len"))
        self.context = next(filter(None, limits), None)
        stops = self.network.generation_config.eos_token_id
        self._stops = {self.tokenizer.eos_token_id, *(stops if type(stops) is list else [stops])}
        sample = self.tokenizer("a", return_special_tokens_mask=True)
        self._start = tuple(sample.input_ids[: sample.special_tokens_mask.index(0)])
        self._text = lru_cache(10_000)(self.tokenizer.decode)

    def encode(self, text: str) -> Tokens:
        # A space belongs to the token after it, so one left at the end would mislead the model.
        text = text.rstrip(" ")
        tokens = tuple(self.tokenizer.encode(text, add_special_tokens=False, verbose=False))
        if tokens[: len(self._start)] != self._start:  # a chat template writes the start itself
            tokens = self._start + tokens
        if not tokens and self.tokenizer.bos_token_id is None:
            raise ValueError("This model needs a prompt of at least one token.")
        return tokens or (self.tokenizer.bos_token_id,)

    def decode(self, tokens: Tokens) -> str:
        return self._text(tuple(tokens), clean_up_tokenization_spaces=False)

    def ends(self, token: int) -> bool:
        return token in self._stops

    def is_finished(self, prompt: Tokens, output: Tokens) -> bool:
        """Does the output close with an end token, or with the end of a sentence?"""
        return self.ends(output[-1]) or bool(
            SENTENCE_END.search(self.decode(output))
            and not MID_SENTENCE.search(self.decode(prompt + output))
        )

    def compute(self, prefixes: Sequence[Tokens], k: int) -> list[Prediction]:
        predictions = []
        for start in range(0, len(prefixes), MAX_BATCH):
            log_p = self._forward(prefixes[start : start + MAX_BATCH])
            values, tokens = log_p.topk(min(k, log_p.shape[1]))
            predictions += [dict(zip(*row)) for row in zip(tokens.tolist(), values.tolist())]
        return predictions

    @torch.inference_mode()
    def _forward(self, prefixes: Sequence[Tokens]) -> torch.Tensor:
        """The log-probability of every token after each prefix."""
        rows, self._rows = self._rows, {}  # so that an interrupted pass leaves no stale cache
        if self._cache is not None and all(prefix[:-1] in rows for prefix in prefixes):
            parents = torch.tensor([rows[prefix[:-1]] for prefix in prefixes])
            self._cache.reorder_cache(parents)
            tokens = torch.tensor([prefix[-1:] for prefix in prefixes])
            mask = torch.cat([self._mask[parents], torch.ones_like(tokens)], dim=1)
        else:
            self._cache, longest = None, max(map(len, prefixes))
            tokens = torch.tensor([(0,) * (longest - len(p)) + p for p in prefixes])
            mask = torch.tensor([[0] * (longest - len(p)) + [1] * len(p) for p in prefixes])
        output = self.network(
            input_ids=tokens,
            attention_mask=mask,
            position_ids=(mask.cumsum(1) - 1).clamp(min=0)[:, -tokens.shape[1] :],
            cache=self._cache,
            use_cache=True,
            logits_to_keep=1,
        )
        self._cache, self._mask = output.get("cache"), mask
        self._rows = {prefix: row for row, prefix in enumerate(prefixes)}
        return output.logits[:, -1].log_softmax(dim=-1)

    @torch.inference_mode()
    def _check_scores(self) -> None:
        """Score some prefixes as a beam would, and raise if plain passes give other scores.

        A plain pass reads a whole text, so this also catches a model that looks at later tokens.
        """
        rng = Random(0)
        vocabulary = sorted(set(range(len(self.tokenizer))) - set(self.tokenizer.all_special_ids))
        texts = [tuple(rng.choices(vocabulary, k=length)) for length in (4, 9)]
        plain = {t: self.network(torch.tensor([t])).logits[0].log_softmax(dim=-1) for t in texts}
        for unread in 3, 2, 1:  # The first batch is padded, and the others reorder the cache.
            expected = torch.stack([plain[text][-unread - 1] for text in texts])
            found = self._forward([text[:-unread] for text in texts])
            if not torch.allclose(found, expected, rtol=0, atol=ROUNDING):
                raise ValueError("its scores depend on later tokens, on padding or on the cache.")
            texts = [texts[-1], *texts[:-1], texts[-1]]


def _load(source: str) -> tuple[Any, Any]:
    """The network and its tokenizer. transformers makes up the parts that the files lack."""
    options = {"trust_remote_code": False}
    if AutoConfig.from_pretrained(source, **options).is_encoder_decoder:
        raise ValueError("its decoder needs an encoder.")
    tokenizer = AutoTokenizer.from_pretrained(source, **options)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError("its tokenizer is missing.")
    network, report = AutoModelForCausalLM.from_pretrained(
        source, dtype=torch.float32, output_loading_info=True, **options
    )
    if report["missing_keys"]:
        raise ValueError(f"some weights are missing, such as {min(report['missing_keys'])}.")
    return network, tokenizer


@contextmanager
def _no_progress_bars() -> Iterator[None]:
    """The bars of transformers are widgets, which show as errors in a reopened notebook."""
    shown = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if shown:
            logging.enable_progress_bar()
