"""The cross-encoder, which reads a phrase beside the business's own words and gives its chance of fitting.

It is the sentence model, fine-tuned by low-rank adaptation (LoRA, Hu et al. 2022). `cross_encoder.onnx` holds only the
changes, and reads all other weights from the sentence model's file. benchmarks/plan_fit/ trains and writes it.

One input holds a passage and then many phrases. A phrase attends to the passage and to itself, and the passage only to
itself. So the passage is read once for all of them, and no phrase affects another.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process
from scipy.special import expit

from cobid.core.arrays import Array, Lists
from cobid.core.progress import task
from cobid.core.threads import spans, thread_map
from cobid.planning.model import SentenceModel, open_session, sentence_model
from cobid.planning.wording import Run
from cobid.terms.kinds.words import unpacked, word_classes, word_facts
from cobid.text import Language
from cobid.text.tokenise import words

FILE = Path(__file__).with_name("cross_encoder.onnx")
_PASSAGE, _SENTENCE, _PHRASE = 100, 48, 14  # the most words that are read as one
_PIECES = 4  # the most word pieces that are read of a word
_OPENING = 12  # the words at the start of a passage, which mostly name the main product
_START = "[CLS]"
_BATCH = 32


def phrase_words(text: str, language: Language) -> Run:
    """A normalised text's words, with each compound in its parts."""
    return _parts(text, language)[:_PHRASE]


def passages(sentences: Mapping[str, float], seeds: Iterable[str], language: Language) -> list[Run]:
    """The same for the seeds and then the sentences, the weightiest first, with the marks that part them.

    What is too long for one passage goes on in another, which begins again with the first seed or sentence.
    """
    pieces = [(*_parts(seed, language), ";") for seed in seeds]
    for sentence in sorted(sentences, key=lambda sentence: -sentences[sentence]):
        clauses = [word for clause in sentence.split(",") for word in (*_parts(clause, language), ",")]
        pieces += [
            (*clauses[start : min(stop, len(clauses) - 1)], ".") for start, stop in spans(len(clauses), _SENTENCE)
        ]
    found = [pieces[0]]
    for piece in pieces[1:]:
        if len(found[-1]) + len(piece) > _PASSAGE:
            found.append(pieces[0])
        found[-1] += piece
    return found


def _parts(text: str, language: Language) -> Run:
    return tuple(part for word in words(text) for part in language.parts(word))


class Reader:
    """Turns a passage and phrases into the network's inputs. It must be given all their words first.

    Beside its word pieces, a word brings what `cobid terms` knows of it and how like the passage's words it is. That
    is most of what the network has of a word that is rare or not English.
    """

    def __init__(self, vocabulary: Iterable[str], language: Language) -> None:
        self._words = every = pl.Series([_START, *sorted(set(vocabulary))])
        self._ids = {word: number for number, word in enumerate(every)}
        self._stems = language.stems(every).rank("dense").to_numpy()
        self._is_stop = every.is_in(language.stop_words).to_numpy()
        facts = word_facts(every, language)
        self._vectors = unpacked(facts["vector"])
        facts = facts.drop("vector").with_columns(pl.col("frequency", "frequency_abroad", "compound") / 4)
        self._facts = facts.hstack(word_classes(every, language)).cast(pl.Float32).to_numpy()
        encoded = sentence_model().tokenizer.encode_batch(every.to_list(), add_special_tokens=False)
        self._pieces = Lists.from_rows([one.ids[:_PIECES] or [0] for one in encoded])

    def inputs(self, passage: Run, phrases: Sequence[Run]) -> dict[str, Array]:
        """`text` is 0 for each piece of the passage and counts the phrases from 1. `words` are where theirs start."""
        runs = passage[:_PASSAGE], *phrases
        texts = Lists.from_rows([[self._ids[word] for word in (_START, *run)] for run in runs])
        ids, text = texts.items, texts.rows()
        in_phrase, is_word = text > 0, ids > 0
        likeness = self._likeness(ids, texts[0][1:]) * (in_phrase & is_word)[:, None]
        features = np.column_stack([self._facts[ids], 3 * self._vectors[ids], 2 * likeness, 2 * in_phrase])
        pieces = self._pieces.take(ids)
        word = pieces.rows()
        return {
            "pieces": pieces.items.astype(np.int64),
            "position": (np.arange(len(word)) - pieces.starts[texts.starts[text[word]]]).astype(np.int64),
            "text": text[word].astype(np.int64),
            "features": features[word].astype(np.float32),
            "members": (np.arange(len(texts))[:, None] == text[word]).astype(np.float32),
            "words": pieces.starts[:-1][in_phrase & is_word].astype(np.int64),
        }

    def _likeness(self, ids: Array, passage: Array) -> Array:
        """Whether the passage has each word, and its opening does, and how near it comes in meaning and in spelling."""
        telling = passage[~self._is_stop[passage]]
        spelling = process.cdist(self._words[ids].to_list(), self._words[telling].to_list(), scorer=fuzz.ratio)
        return np.column_stack(
            [
                np.isin(self._stems[ids], self._stems[passage]),
                np.isin(self._stems[ids], self._stems[passage[:_OPENING]]),
                (self._vectors[ids] @ self._vectors[telling].T).max(axis=1, initial=0),
                (spelling / 50 - 1).max(axis=1, initial=0),
            ]
        )


def chances(reader: Reader, passage: Run, phrases: Sequence[Run]) -> tuple[Array, list[Array]]:
    """Each phrase's chance of asking for what is sold, and each of their words' chance of being a firm's name.

    The first takes no notice of places and firms. There must be at least one phrase.
    """
    session, found = _session(sentence_model()), []

    def run(span: tuple[int, int]) -> Any:
        return session.run(None, reader.inputs(passage, phrases[slice(*span)]))

    with task("Finding what fits", len(phrases)) as advance:
        for outputs in thread_map(run, spans(len(phrases), _BATCH)):
            found.append(outputs)
            advance(len(outputs[0]))
    product, firm = (expit(np.concatenate(odds)) for odds in zip(*found, strict=True))
    return product, np.split(firm, np.cumsum([len(phrase) for phrase in phrases[:-1]], dtype=int))


@cache
def _session(model: SentenceModel) -> Any:
    return open_session(FILE, borrowed=model.file.read_bytes())
