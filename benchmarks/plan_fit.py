"""Makes the weights by which `cobid plan` judges whether a phrase fits a business.

    python benchmarks/plan_fit.py BUSINESSES.json

The file is a list of `{"log": CSV, "text": ..., "keywords": [...], "labels": {phrase: true or false}}`, where the CSV
has `query,count`. It prints the weights for planning/fit.py, and how they do on businesses that they were not fitted
to. The second regression's features depend on the first's weights, so paste them in and run it again, until both
are `as shipped`.
"""

import json
import sys
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import cobid
from cobid.options.profile import Profile
from cobid.planning.choice import with_intents_and_places
from cobid.planning.fit import HOLDING, LACKING, judged
from cobid.planning.offers import business_of
from cobid.planning.page import sentences
from cobid.planning.phrases import phrases_in
from cobid.planning.wording import runs, words_in
from cobid.text import detect_language


@cache
def read(log):
    phrases = phrases_in(cobid.build(log).tables)
    language = detect_language(phrases["keyword"])
    built = [runs(text, language) for text in phrases["keyword"]]
    return with_intents_and_places(phrases, Profile(language=language.code), language), built, language


def examples(log, labels, text="", keywords=()):
    phrases, built, language = read(log)
    business = business_of(sentences(text), keywords, [*map(words_in, built)], language)
    rows = judged(phrases, built, business, language)
    label = phrases["keyword"].replace_strict(labels, default=None, return_dtype=pl.Boolean)
    rows = rows.with_columns(label=label).drop_nulls(["label", "offer"])
    return rows.drop("row", "wording", "plain", "fit", "offer", "stray", "bias")


if __name__ == "__main__":
    businesses = json.loads(Path(sys.argv[1]).read_text())
    found = [examples(**one).with_columns(business=number) for number, one in enumerate(businesses)]
    labels, chances = [], []
    for name, holds, shipped in ("HOLDING", True, HOLDING), ("LACKING", False, LACKING):
        rows = pl.concat(found, how="diagonal").filter(holds=holds)
        features = rows.select(column for column in rows.drop("holds", "label", "business") if not column.has_nulls())
        given = features.to_numpy(), rows["label"].to_numpy()
        model = make_pipeline(StandardScaler(), LogisticRegression(C=0.25))
        folds = {"cv": GroupKFold(8), "groups": rows["business"].to_numpy()}
        chances += list(cross_val_predict(model, *given, method="predict_proba", **folds)[:, 1])
        labels += list(given[1])
        scaler, regression = (step for _, step in model.fit(*given).steps)
        weights = regression.coef_[0] / scaler.scale_
        bias = regression.intercept_[0] - weights @ scaler.mean_
        fitted = dict(zip(["bias", *features.columns], np.r_[bias, weights].round(1).tolist(), strict=True))
        print(name, "=", fitted, "# as shipped" if fitted == shipped else "# NOT as shipped")
    labels, chances = np.array(labels), np.array(chances)
    for least in 0.6, 0.88:
        kept = chances >= least
        print(f"From a chance of {least}: precision {labels[kept].mean():.0%}, recall {kept[labels].mean():.0%}")
