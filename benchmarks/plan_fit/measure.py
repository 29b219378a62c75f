"""Score how `cobid plan` judges fit, on the trades that train.py leaves out.

    python benchmarks/plan_fit/measure.py LABELS.txt...

It scores each phrase's `fit`, with every firm allowed, as the labels take no notice of firms or places.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl
from trades import read

from cobid.core.progress import Silent, listening
from cobid.options.profile import Profile
from cobid.planning.choice import chosen
from cobid.planning.page import sentences


def outcomes(trade):
    phrases = pl.DataFrame({"keyword": trade.texts, "volume": 1.0}).with_columns(refused=pl.lit(None, pl.String))
    profile = Profile(language=trade.language.code, keep=("rivals",))
    for letter, (text, seeds) in trade.businesses.items():
        with listening(Silent()):
            rows = chosen(phrases, sentences(text), seeds, profile, trade.language)
        yield np.column_stack([[letter in fits for fits in trade.fits], rows["fit"]])


if __name__ == "__main__":
    found = defaultdict(list)
    for trade in (trade for path in sys.argv[1:] for trade in read(Path(path)) if trade.left_out):
        found[trade.file] += outcomes(trade)
    for file, businesses in found.items():
        right, fit = np.vstack(businesses).T
        print(f"{file}: {len(businesses)} businesses, {len(right):,} pairs, of which {right.mean():.0%} fit")
        for least in 0.4, 0.65, 0.8:
            kept = fit >= least
            print(f"  from a fit of {least}: {right[kept].mean():.0%} fit, {kept[right > 0].mean():.0%} of those kept")
