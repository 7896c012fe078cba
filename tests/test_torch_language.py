"""Hugging Face models, against transformers' own forward pass and `generate`."""

from random import Random

import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

from l2s_lab.lessons.lesson14 import language_torch
from l2s_lab.lessons.lesson14.extra import load_model, ready
from l2s_lab.lessons.lesson14.figures import decoding_explorer
from l2s_lab.lessons.lesson14.language_torch import HuggingFaceModel, ModelUnavailable
from l2s_lab.search import TooLarge, beam, decode
from l2s_lab.tasks.language import Continuation, LogProbability

pytestmark = pytest.mark.slow

WORDS = ["<s>", ".", *(f"▁{letter}" for letter in "abcdefghij")]  # as SentencePiece marks spaces
SIZES = {"vocab_size": len(WORDS), "bos_token_id": 0, "eos_token_id": 0, "initializer_range": 0.5}
LAYERS = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
SMALL = {**LAYERS, "intermediate_size": 16, "max_position_embeddings": 32}
ARCHITECTURES = {  # positions are learned, rotary, in a sliding window, and by ALiBi
    "gpt2": {**LAYERS, "max_position_embeddings": 32},
    "llama": SMALL,
    "mistral": {**SMALL, "num_key_value_heads": 1, "sliding_window": 3},
    "bloom": LAYERS,
    "mpt": {**LAYERS, "max_seq_len": 32},
}
UNFIT = {  # these keep another kind of cache, ignore the mask, read later tokens, need an encoder
    "mamba": {"hidden_size": 16, "num_hidden_layers": 2},
    "rwkv": {"hidden_size": 16, "num_hidden_layers": 2},
    "roberta": SMALL,
    "bart": {"d_model": 16, "decoder_layers": 1, "encoder_layers": 1},
}


def saved(folder, architecture="gpt2", template="$A", maker=transformers.AutoModelForCausalLM):
    """A folder that holds a tiny model with random weights."""
    torch.manual_seed(0)
    settings = SIZES | (ARCHITECTURES | UNFIT)[architecture]
    config = transformers.AutoConfig.for_model(architecture, **settings)
    network = maker.from_config(config)
    if architecture == "rwkv":  # it starts with its memory switched off
        for weights in network.parameters():
            torch.nn.init.normal_(weights, std=0.5)
    network.save_pretrained(folder)
    words = Tokenizer(models.WordLevel({word: i for i, word in enumerate(WORDS)}, unk_token="<s>"))
    words.pre_tokenizer, words.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    words.post_processor = processors.TemplateProcessing(template, special_tokens=[("<s>", 0)])
    special = {"bos_token": "<s>", "eos_token": "<s>"}
    transformers.PreTrainedTokenizerFast(tokenizer_object=words, **special).save_pretrained(folder)
    return folder


class Endless(HuggingFaceModel):
    """`generate` sets finished outputs aside and refills its beam, so compare with none."""

    def is_finished(self, prompt, output):
        return False


@pytest.fixture(scope="module")
def real():
    return Endless("distilbert/distilgpt2")


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("batch", [3, 100])
def test_padded_and_cached_batches_match_plain_passes(tmp_path, monkeypatch, architecture, batch):
    monkeypatch.setattr(language_torch, "MAX_BATCH", batch)
    model, rng = HuggingFaceModel(saved(tmp_path, architecture)), Random(0)
    prefixes = [(2,), (3, 4, 5, 6), (7, 8)]
    for _ in range(5):
        for prefix, prediction in zip(prefixes, model.compute(prefixes, 99), strict=True):
            plain = model.network(torch.tensor([prefix])).logits[0, -1].log_softmax(0).tolist()
            assert prediction == pytest.approx(dict(enumerate(plain)), abs=1e-3)
        prefixes = [(*rng.choice(prefixes), rng.randrange(12)) for _ in range(5)]


def test_a_level_beam_is_one_pass_a_level_over_one_new_token(tmp_path):
    model, shapes = Endless(saved(tmp_path)), []
    model.network.register_forward_pre_hook(
        lambda _, args, kwargs: shapes.append(kwargs["input_ids"].shape), with_kwargs=True
    )
    decode(Continuation(model, "a b c", limit=4), LogProbability(), beam(3), level=True)
    assert shapes == [(1, 3), (3, 1), (3, 1), (3, 1)] and model.calls == 10


@pytest.mark.parametrize("width", [1, 2, 4])
@pytest.mark.parametrize("prompt", ["The old man walked", "To sort a list in Python,"])
def test_greedy_and_beam_search_match_generate(real, prompt, width):
    problem = Continuation(real, prompt, k=width, limit=8)
    ours = decode(problem, LogProbability(), beam(width), level=True)
    inputs = real.tokenizer(prompt, return_tensors="pt")
    (theirs,) = real.network.generate(**inputs, max_new_tokens=8, num_beams=width, do_sample=False)
    assert list(problem.prompt + ours.state) == theirs.tolist()


def test_an_output_ends_with_its_sentence(real):
    def ends(text):
        prompt, _, output = text.rpartition("/")
        return HuggingFaceModel.is_finished(real, real.encode(prompt), real.encode(output))

    assert all(map(ends, ["Go.", "Go?", 'He said "go."', "<|endoftext|>", "走了。", "好！"]))
    assert all(map(ends, ["So do I.", "It is John's.", "It is 3.\n", "Is it 3?", "A banana."]))
    assert not any(map(ends, ["Go", "Go,", "Go\n", "Go./\n", "It is 3.", "It is 3/.", "Ask Dr."]))
    assert not any(map(ends, ["Ask Dr/.", "Ask J.", "Fruit, e.", "Fruit, e.g.", "In the U.S."]))


def test_a_verifier_sees_whole_characters(real):
    output = real.encode(" a 語 🙂!")
    pieces = Continuation(real, "It is").pieces(output)
    assert "".join(pieces) == " a 語 🙂!" and len(pieces) == len(output) and "" in pieces


def test_a_verifier_sees_the_spaces_that_sentencepiece_puts_in_its_tokens(tmp_path):
    model = HuggingFaceModel(saved(tmp_path))
    assert Continuation(model, "a").pieces((3, 4, 1)) == [" b", " c", "."]


@pytest.mark.parametrize(
    ("template", "start"), [("$A", ()), ("<s> $A", (0,)), ("$A <s>", ()), ("<s> $A <s>", (0,))]
)
def test_a_prompt_starts_once_and_is_left_open(tmp_path, template, start):
    model = HuggingFaceModel(saved(tmp_path, template=template))
    assert model.encode("a b") == (*start, 2, 3)
    assert model.encode("<s>a b") == (0, 2, 3)  # as a chat template writes it


@pytest.mark.parametrize("architecture", UNFIT)
def test_a_model_that_would_get_wrong_scores_is_refused(tmp_path, architecture):
    maker = transformers.AutoModel if architecture == "bart" else transformers.AutoModelForCausalLM
    with pytest.raises(ModelUnavailable, match="must be a causal.*(scores depend|an encoder)"):
        HuggingFaceModel(saved(tmp_path, architecture, maker=maker))


def test_a_network_that_drops_its_cache_is_refused(tmp_path, monkeypatch):
    forward = transformers.GPT2LMHeadModel.forward

    def forgetful(self, input_ids, position_ids=None, attention_mask=None, **_):
        mask = None if attention_mask is None else attention_mask[:, -input_ids.shape[1] :]
        return forward(self, input_ids, attention_mask=mask, position_ids=position_ids)

    monkeypatch.setattr(transformers.GPT2LMHeadModel, "forward", forgetful)
    with pytest.raises(ModelUnavailable, match="scores depend"):
        HuggingFaceModel(saved(tmp_path))


def test_missing_weights_and_a_missing_tokenizer_are_not_made_up(tmp_path):
    with pytest.raises(ModelUnavailable, match="such as lm_head.weight"):
        HuggingFaceModel(saved(tmp_path / "headless", "llama", maker=transformers.AutoModel))
    for path in saved(tmp_path / "mute").glob("tokenizer*"):
        path.unlink()
    with pytest.raises(ModelUnavailable, match="tokenizer is missing"):
        HuggingFaceModel(tmp_path / "mute")


def test_real_tokens_appear_in_the_stepper_and_a_long_prompt_is_explained(real):
    view = decoding_explorer(real, "Once upon a", width=1)
    assert "Once␣upon␣a|␣time" in view.view.frames[1].caption
    view.controls["prompt"].value = "word " * 2000
    assert "context holds 1,024. Shorten the prompt." in view.message.value


@pytest.mark.parametrize("architecture", ["gpt2", "mpt"])
def test_an_empty_prompt_starts_a_text_and_a_long_one_is_refused(tmp_path, architecture):
    model = HuggingFaceModel(saved(tmp_path, architecture))
    assert Continuation(model, "").prompt == (0,)
    with pytest.raises(TooLarge, match="context holds 32"):
        Continuation(model, "a " * 30)


def test_a_model_that_cannot_be_loaded_gets_a_plain_message(tmp_path, capsys):
    (saved(tmp_path / "damaged") / "model.safetensors").write_bytes(b"cut short")
    for source in tmp_path, tmp_path / "damaged", tmp_path / "absent":
        with pytest.raises(ModelUnavailable, match="Could not load the language model"):
            HuggingFaceModel(source)
    capsys.readouterr()
    assert not ready(load_model(tmp_path))
    assert len(capsys.readouterr().out.splitlines()) == 2


def test_a_failed_download_gets_a_plain_message(monkeypatch, capsys):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert load_model("l2s-lab/never-downloaded") is None
    assert "Check the name and your connection" in capsys.readouterr().out
