"""Train the word network, the other model by which `cobid plan` judges a phrase's fit, and write its weights.

    python benchmarks/plan_fit/train_words.py LABELS.txt... [--output FILE.json]

trades.py describes the labels, and measure.py scores the result.
"""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
import polars as pl
from trades import read

from cobid.core.progress import Silent, listening
from cobid.options.profile import Profile
from cobid.planning.choice import with_intents_and_places
from cobid.planning.fit import WEIGHTS, near_phrases
from cobid.planning.fit_features import Comparison
from cobid.planning.offers import business_of
from cobid.planning.page import sentences
from cobid.planning.wording import runs, words_in

sys.path.append(str(Path(__file__).parents[1]))
from kinds.training import train


def examples(trade):
    """For each business, the rows of features of the phrases near it, and whether each of those phrases fits."""
    language = trade.language
    phrases = with_intents_and_places(pl.DataFrame({"keyword": trade.texts}), Profile(language=language.code), language)
    built = [runs(text, language) for text in trade.texts]
    for letter, (text, seeds) in trade.businesses.items():
        business = business_of(sentences(text), seeds, [*map(words_in, built)], language)
        if near := near_phrases(phrases, built, business, language):
            comparison = Comparison([phrase.built for phrase in near.values()], business, language)
            whole, rows = comparison.features(comparison.matches([*near.values()]))
            yield rows.drop("word").hstack(whole[rows["phrase"]]), [letter in trade.fits[row] for row in near]


def trained(trades):
    tables, labels = [], []
    for rows, fits in (example for trade in trades for example in examples(trade)):
        tables.append(rows.with_columns(pl.col("phrase") + len(labels)))
        labels += fits
    rows = pl.concat(tables, how="diagonal_relaxed").fill_null(0)
    features, spoilt = rows.drop("phrase").cast(pl.Float32), ~np.array(labels)
    return train(features, rows["phrase"].to_numpy(), spoilt, np.ones(len(labels)), units=12, penalty=0.002, steps=200)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("labels", nargs="+", type=Path)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    args = parser.parse_args()
    with listening(Silent()):
        model = trained(trade for path in args.labels for trade in read(path) if not trade.left_out)
    parts = {
        key: part if isinstance(part, list) else part.astype(float).round(4).tolist()
        for key, part in asdict(model).items()
    }
    args.output.write_text(json.dumps({"product": parts}, separators=(",", ":")) + "\n", encoding="utf-8")
