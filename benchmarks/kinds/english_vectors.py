"""Write the vectors of English words from which word_classes.py learns their classes.

    python benchmarks/kinds/english_vectors.py ENGLISH.npz

It needs torch and transformers, and downloads `MODEL`.
"""

import re
import sys

import numpy as np
import polars as pl
import torch
from transformers import AutoModel, AutoTokenizer
from wordfreq import get_frequency_dict

from cobid.terms.kinds.words import TABLE

MODEL = "sentence-transformers/all-mpnet-base-v2"  # Apache-2.0
EVERY_WORD, NAMES_ONLY = 40_000, 160_000  # how far down English, from the commonest word, single words are taken
PART = 2e-6  # the least frequency of each half of a two-word name
BATCH = 128


def texts(ordinary):
    """Common words, rarer ones that no dictionary has, and two-word names, which people write as one: `statefarm`."""
    frequency = get_frequency_dict("en")
    words = [word for word in frequency if re.fullmatch("[a-z][a-z0-9]+", word)]
    yield from (word for rank, word in enumerate(words[:NAMES_ONLY]) if rank < EVERY_WORD or word not in ordinary)
    for word in (word for word in words if word not in ordinary and len(word) > 5):
        halves = ((word[:cut], word[cut:]) for cut in range(3, len(word) - 2))
        rarer, pair = max((min(frequency.get(half, 0) for half in pair), pair) for pair in halves)
        if rarer >= PART:
            yield " ".join(pair)


def encode(words):
    """The mean state of each word's tokens."""
    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL).requires_grad_(False)
    tokens, vectors = tokenizer(words).input_ids, np.zeros((len(words), model.config.hidden_size), np.float16)
    sizes = np.array([len(ids) for ids in tokens])
    for size in np.unique(sizes):
        rows = np.flatnonzero(sizes == size)
        for batch in np.array_split(rows, len(rows) // BATCH + 1):
            vectors[batch] = model(torch.tensor([tokens[row] for row in batch])).last_hidden_state.mean(1).numpy()
    return vectors


def main(path):
    ordinary = pl.read_parquet(TABLE).filter(pl.col("in_dictionary") > 0, pl.col("proper_noun") == 0)["word"]
    words = sorted(texts(set(ordinary)))
    np.savez(path, words=words, vectors=encode(words))


if __name__ == "__main__":
    main(sys.argv[1])
