"""The built-in features, and the ways to give features of one's own."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from l2s_lab import LaSO, Tagger
from l2s_lab.data import CorpusUnavailable, load_corpus
from l2s_lab.tagger import rich_vowel_features, templates
from l2s_lab.tagger.strings import Strings
from l2s_lab.tasks import stress

plain = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "template.py"))["features"]

awkward = st.sampled_from(["<s>", "</s>", "<S>", "a_", "_a", "_", "a", "", "İ", "McDo's", "x=y"])
awkward |= st.sampled_from(["\0", "a\0b", "ΟΔΟΣ", "Σ", "\ud83d", "\ude00", "😀😀", "ǅ", "aaAA"])
words = awkward | st.text(max_size=5)
corpora = st.sampled_from([words, st.tuples(words, awkward)]).flatmap(
    lambda token: st.lists(st.lists(token, max_size=6), min_size=2, max_size=6)
)
quickly = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def assert_same_model(X, y, new, features, function):
    built_in, own = (Tagger(LaSO(2, epochs=2), features=f).fit(X, y) for f in (features, function))
    assert built_in.readable().scorer_.weights == own.readable().scorer_.weights
    assert built_in.predict(new) == own.predict(new)
    for x in new[:50]:
        assert [list(row) for row in built_in.problem(x).rows] == function(x)


def labels_for(X):
    return [[(i + len(str(token))) % 3 for i, token in enumerate(x)] for x in X]


@quickly
@given(corpora.filter(lambda X: any(X[1:])))
def test_basic_features_equal_the_plain_template(X):
    assert_same_model(X[1:], labels_for(X[1:]), X, "basic", plain)


@pytest.mark.parametrize("corpus", ["conll2000", "ewt"])
def test_basic_features_equal_the_plain_template_on_real_text(corpus):
    try:
        X, y = load_corpus(corpus, "test")
    except CorpusUnavailable as error:
        pytest.skip(str(error))
    assert_same_model(X[:400], y[:400], X[400:600], "basic", plain)


def plainly_rich(sentence):
    def read(i, part):
        if not 0 <= (j := i + part.offset) < len(sentence):
            return "<s>" if j < 0 else "</s>"
        text = sentence[j] if isinstance(sentence[j], str) else sentence[j][part.column]
        lower, shape = text.lower(), plain([text])[0][2].removeprefix("shape=")
        found = {"text": text, "lower": lower, "shape": shape}
        for n in range(1, 6):
            found |= {f"p{n}": lower[:n], f"s{n}": lower[-n:]}
        return found[part.property]

    chosen = templates.rich(2 if sentence and isinstance(sentence[0], tuple) else 1)
    return [
        ["bias", *(f"{t}={'_'.join(read(i, p) for p in parts)}" for t, parts in chosen.items())]
        for i in range(len(sentence))
    ]


@settings(quickly, max_examples=25)
@given(corpora.filter(lambda X: any(X[1:])))
def test_rich_features_equal_their_definitions(X):
    assert_same_model(X[1:], labels_for(X[1:]), X, "rich", plainly_rich)


@pytest.mark.parametrize("features", ["basic", "rich"])
def test_a_third_column_is_used(features):
    X, y = [[("a", "b", "c")], [("a", "b", "d")]] * 3, [["C"], ["D"]] * 3
    assert Tagger(features=features).fit(X, y).predict(X) == y


def test_dicts_are_read_as_in_crfsuite():
    token = {
        "word": "Paris",
        "title": True,
        "digit": np.False_,
        "length": 0.5,
        "suffixes": ["s", "is"],
        "before": {"word": "in", "weight": np.float32(2)},
        ("any", "key"): 1,
    }
    problem = Tagger().fit([[token]], [["LOC"]]).problem([token])
    assert problem.x == ("Paris",)
    assert problem.rows[0] == {
        **dict.fromkeys(["word=Paris", "title", "suffixes=s", "suffixes=is", "before=word=in"], 1),
        **{"length": 0.5, "before=weight": 2, "('any', 'key')": 1},
    }


def test_lowering_letter_by_letter_is_right_for_all_of_unicode():
    letters = [chr(c) for c in range(0x20000) if chr(c).lower() != chr(c) and chr(c) not in "İΣ"]
    words = [f"a{c}" for c in letters] + [f"{c}a" for c in letters]
    assert templates.Column.of(Strings.of(words)).lower.tolist() == [w.lower() for w in words]


@pytest.mark.parametrize(
    "token",
    [
        lambda v: {"v": v.tolist()},
        lambda v: {"v": v.astype(np.float32)},
        lambda v: {"nested": {"v": list(v)}},
        lambda v: v,
        lambda v: v.tolist(),
    ],
)
def test_a_vector_is_one_feature_for_each_entry(token):
    vectors = np.random.default_rng(0).normal(size=(200, 4, 2))
    X = [list(map(token, sentence)) for sentence in vectors]
    y = (vectors[..., 0] > vectors[..., 1]).astype(int).tolist()
    assert Tagger(history=0).fit(X[:100], y[:100]).score(X[100:], y[100:]) > 0.95


def test_which_lists_are_vectors():
    token = {"v": [0, -1.5], "hot": np.array([0, 1]), "ids": [7, 0], "mixed": [0.5, "a"]}
    assert Tagger().fit([[token]], [[0]]).problem([token]).rows == [
        {"v[1]": -1.5, "hot[1]": 1, "ids=7": 1, "ids=0": 1, "mixed=0.5": 1, "mixed=a": 1}
    ]
    matrix = Tagger(features=lambda sentence: np.eye(2)).fit([["a", "b"]], [[0, 1]])
    assert matrix.problem(["a", "b"]).rows == [{"[0]": 1}, {"[1]": 1}]
    with pytest.raises(ValueError, match="sentence 0.*Give a NumPy array"):
        Tagger().fit([[{"hot": [0, 1, 0]}]], [[0]])


@pytest.mark.parametrize("kind", [list, tuple, iter])
def test_names_of_any_type_become_strings(kind):
    tagger = Tagger(features=lambda x: [kind(["a", 7]), {-1: "the", "": "x"}])
    rows = tagger.fit([["a", "b"]], [[0, 1]]).problem(["a", "b"]).rows
    assert rows == [{"a": 1, "7": 1}, {"-1=the": 1, "=x": 1}]


def test_a_feature_function_takes_tokens_of_any_kind():
    tagger = Tagger(
        features=lambda numbers: [{"odd": n % 2, "bias": 1} for n in numbers], history=0
    )
    assert tagger.fit([[1, 2, 4, 7, 9, 6]] * 9, [list("oeeooe")] * 9).predict([[8, 3]]) == [
        ["e", "o"]
    ]


def test_sentences_without_words_get_names_of_their_own():
    X = [stress.vowel_features(word.spelling, word.phones) for word in stress.words("dev", 30)]
    tagger = Tagger().fit(X[:1], [[0] * len(X[0])])
    assert len({tagger.problem(x).name for x in X}) == 30  # or SEARN would draw alike for all


def test_rich_stress_features_extend_the_lessons_features():
    word = stress.lookup("debate")
    rows = rich_vowel_features(word.spelling, word.phones)
    for row, basic in zip(rows, stress.vowel_features(word.spelling, word.phones), strict=True):
        assert basic.keys() < row.keys()
    assert {"EY spelt b[a]t", "B [EY] T", "all vowels AH [EY]"} <= rows[1].keys()
