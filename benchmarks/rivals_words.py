"""Write the table of general knowledge that `cobid.competitors.knowledge` reads.

    python benchmarks/rivals_words.py FOLDER

FOLDER is where rivals_vectors.py left its vectors. This needs what kinds/word_table.py needs.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

from cobid.competitors.knowledge import CLASSES, DIMENSIONS, STEPS, TABLE
from cobid.terms.kinds import words as general

sys.path.append(str(Path(__file__).with_name("kinds")))
from word_table import likeness, packed

ORDINARY_SHARE = 0.5  # the weight of ordinary words in the choice of axes, where firms have 1
WHITENING = 0.2  # the power of its variance by which each axis is divided


def main(folder):
    stored, facts = np.load(folder / "vectors.npz"), pl.read_parquet(general.TABLE)
    words, vectors = stored["keys"], stored["vectors"].astype(np.float32)
    vectors -= vectors.mean(0)
    vectors = general.unit(vectors / vectors.std(0))  # a few of a language model's dimensions are far larger
    ordinary = np.isin(words, facts.filter(pl.col("in_dictionary") > 0, pl.col("proper_noun") == 0)["word"].to_list())
    components, variance = principal(vectors, np.ones(len(words)))
    like = likeness(words, components / (variance * variance[0]) ** 0.25, ordinary)
    columns = {name: (like[f"like_{name}"] * STEPS).round().astype(np.uint8) for name in CLASSES}

    # The axes that are kept are those along which firms differ, and the words for what they sell. They are partly
    # whitened, or the first few, which say little of a firm's trade, would decide every cosine.
    firm = like["like_firm"]
    components, variance = principal(vectors, firm / firm.sum() + ORDINARY_SHARE * ordinary / ordinary.sum())
    halves = [packed((components / variance**WHITENING)[:, start::2]) for start in (0, 1)]
    table = pl.DataFrame({"word": words, **columns, "vector": np.hstack(halves)}).sort("word")
    table.write_parquet(TABLE, compression_level=19, statistics=False, row_group_size=table.height)
    print(f"{table.height:,} words, {TABLE.stat().st_size:,} bytes")


def principal(vectors, weights):
    """Each vector's first principal components, and their variances, among vectors that count by these weights."""
    weights = (weights / weights.sum()).astype(np.float32)
    centred = vectors - weights @ vectors
    variance, axes = (part[..., ::-1][..., :DIMENSIONS] for part in np.linalg.eigh(centred.T * weights @ centred))
    return centred @ axes, variance


if __name__ == "__main__":
    main(Path(sys.argv[1]))
