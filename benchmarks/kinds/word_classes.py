"""Add to the table of word_table.py each word's likeliest classes, and the languages in which it is at home.

    python benchmarks/kinds/word_classes.py MULTILINGUAL.npz ENGLISH.npz WORDNET

The two files are the caches of vectors that word_table.py and english_vectors.py leave. WORDNET is the folder of
WordNet's database. It needs scikit-learn.
"""

import json
import sys
import tomllib
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from wordfreq import get_frequency_dict
from wordnet import SORTS, shares

from cobid.terms.kinds.words import CLASS_STEPS, CLASSES, STEPS, TABLE, unit
from cobid.text.grammar import GRAMMARS
from cobid.text.languages import unaccented_all

HERE, FOLDS, COMPONENTS, OTHERS = Path(__file__).parent, 5, 256, 1800
COMMON = 4.0  # a Zipf frequency
AT_HOME = 1.0  # how far, in powers of ten, a word may be rarer in a language than where it is commonest
ENGLISH_SHARE = 0.75  # of the say on an English word that both models know
LABELS = (*CLASSES, "other")
# These are no firms, so that a word's own label may count.
ORDINARY = ("thing", "information", "shopping", "modifier", "jargon", "motif", "other")
TOLD = 5  # what such a label adds to the log odds
THINGS = 1000  # further examples, which WordNet gives
SHARES = np.array([{"thing": 2, "other": 3}.get(name, 1) for name in LABELS])  # of each class in the fit
PLAIN = ["frequency", "frequency_abroad", "in_dictionary", "proper_noun", "capitalised"]


def examples():
    """The class of each example word."""
    markets = json.loads((HERE.parent / "markets.json").read_text(encoding="utf-8"))
    found = {
        name.replace(" ", ""): "firm" for one in markets for name in set(one["brands"]) - set(one.get("ambiguous", []))
    }
    for name in ("example_words.toml", "class_examples.toml"):
        for kind, listed in tomllib.loads((HERE / name).read_text(encoding="utf-8")).items():
            found |= dict.fromkeys(unaccented_all(pl.Series(listed.split())), kind)
    return found


def log_chances(cache, table, wordnet):
    """`word`, and its log odds of each class and of none, by a fit that never saw the word itself."""
    words, vectors = (np.load(cache)[name] for name in np.load(cache).files)
    vectors = unit(vectors.astype(np.float32))
    vectors -= vectors.mean(0)
    variance, axes = (part[..., ::-1][..., :COMPONENTS] for part in np.linalg.eigh(vectors.T @ vectors / len(words)))
    rows = unaccented_all(pl.Series(words)).to_frame("word").join(table, "word", "left", maintain_order="left")
    plain = rows.select(pl.col(name).fill_null(0) / STEPS[name] for name in PLAIN).to_numpy()
    inputs = np.hstack([vectors @ axes / (variance * variance[0]) ** 0.25, (plain - plain.mean(0)) / plain.std(0) / 2])
    senses = shares(wordnet, words) * (homes(rows["word"]) & 1)[:, None]
    inputs = np.hstack([inputs, 3 * senses]).astype(np.float32)
    number = {word: LABELS.index(kind) for word, kind in examples().items()}
    number = {f"{word}s": kind for word, kind in number.items() if LABELS[kind] == "thing"} | number
    label = rows["word"].replace_strict(number, default=-1).to_numpy().copy()
    told = np.flatnonzero(np.isin(label, [LABELS.index(kind) for kind in ORDINARY]))
    chance = np.random.default_rng(0)
    ordinary, made = (plain[:, 2] > 0) & (plain[:, 3] == 0) & (label < 0), senses[:, list(SORTS).index("artifact")]
    # Were all the words of no class rare, every common word would be given one.
    for some in (plain[:, 0] < COMMON, plain[:, 0] >= COMMON):
        label[chance.permutation(np.flatnonzero(ordinary & some & (made < 0.2)))[:OTHERS]] = LABELS.index("other")
    label[chance.permutation(np.flatnonzero(ordinary & (made > 0.75)))[:THINGS]] = LABELS.index("thing")
    fold, scores = chance.integers(FOLDS, size=len(words)), np.zeros((len(words), len(LABELS)))
    weights = dict(enumerate(SHARES * (label >= 0).sum() / SHARES.sum() / np.bincount(label[label >= 0])))
    for left_out in range(FOLDS):
        seen = (label >= 0) & (fold != left_out)
        model = LogisticRegression(C=0.1, class_weight=weights, tol=1e-3).fit(inputs[seen], label[seen])
        scores[fold == left_out] = model.predict_log_proba(inputs[fold == left_out])
    print(f"{cache.name}: {(scores.argmax(1) == label)[label >= 0].mean():.0%} of the examples are classed rightly")
    scores[told, label[told]] += TOLD
    return rows.select("word", scores=scores).unique("word", keep="first")


def homes(words):
    """A bit for each of the seven languages. A word that none lists is at home in all."""
    zipf = []
    for code in GRAMMARS:
        listed = get_frequency_dict(code)
        known = pl.DataFrame({"word": unaccented_all(pl.Series(list(listed))), "share": list(listed.values())})
        found = words.to_frame().join(known.group_by("word").max(), "word", "left", maintain_order="left")
        zipf.append(9 + np.log10(found["share"].fill_null(1e-9).to_numpy()))
    return (np.array(zipf) >= np.max(zipf, 0) - AT_HOME).T @ (1 << np.arange(len(GRAMMARS)))


def main(multilingual, english, wordnet):
    table = pl.read_parquet(TABLE).select("word", *STEPS, "vector").drop_nulls("frequency")
    first, second = (log_chances(cache, table, wordnet) for cache in (multilingual, english))
    both = first.join(second, "word", "full", coalesce=True)
    told = {word: LABELS.index(kind) for word, kind in examples().items() if kind in ORDINARY}
    rare = pl.DataFrame({"word": list(told), "scores": 2 * TOLD * np.eye(len(LABELS))[list(told.values())]})
    both = pl.concat([both, rare.join(both, "word", "anti")], how="diagonal")
    table = table.join(both, "word", "full", coalesce=True).sort("word")
    home = homes(table["word"])
    first, second = (np.nan_to_num(table[name].to_numpy()) for name in ("scores", "scores_right"))
    has_first, has_second = (table[name].is_not_null().to_numpy() for name in ("scores", "scores_right"))
    share = np.where(has_first, has_second * np.where(home & 1, ENGLISH_SHARE, 1 - ENGLISH_SHARE), 1)[:, None]
    steps = (softmax((1 - share) * first + share * second, axis=1) * CLASS_STEPS).round().astype(np.uint8)
    steps[steps == 1] = 0  # so small a chance is noise, which takes room
    classed = pl.any_horizontal(pl.col("scores", "scores_right").is_not_null())
    classes = {f"is_{name}": pl.when(classed).then(pl.Series(steps[:, at])) for at, name in enumerate(CLASSES)}
    table = table.with_columns(**classes, homes=home.astype(np.uint8)).drop("scores", "scores_right")
    table.write_parquet(TABLE, compression_level=19, statistics=False, row_group_size=table.height)
    print(f"{table.height:,} words, {TABLE.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
