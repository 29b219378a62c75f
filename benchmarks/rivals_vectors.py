"""Choose the words and phrases of `cobid competitors`' general knowledge, and have a language model describe each.

    python benchmarks/rivals_vectors.py FOLDER

FOLDER keeps the result of each step, and rivals_words.py makes the table from it. This needs torch, transformers and
wordfreq, and downloads 4 GB of models.
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from rivals_encoder import LanguageModel
from wordfreq import get_frequency_dict

SMALL, LARGE, LAYERS = "HuggingFaceTB/SmolLM2-360M", "HuggingFaceTB/SmolLM2-1.7B", 21  # Apache-2.0
# To go on after "or", the model must think of the name's rivals. Its state there is the name's vector.
PROMPT, ENDING = "It competes with well-known brands such as", " or"
SEARCHES = "The most popular searches on the web this year were for"  # people, places, titles and firms alike
COMMON, RARE, PHRASES = 40_000, 52_000, 15_000  # how many of each are kept
INITIALS = 4  # letters in the longest word that may be written in capitals
PART = 2e-6  # the least frequency of each half of a word that may be two: `statefarm`
LEAST_WORD = -15  # the log chance under which the start of a word is not followed further
FIRST_TOKEN = 0.5  # the power of its chance that counts, or nearly all phrases would begin with `John` or `New`
LEAST_PHRASE, PHRASE_TOKENS = -10, 6  # the least log chance of a phrase, and its greatest length
_PHRASE = re.compile(r"(?: [A-Z][A-Za-z']*)(?:(?: of| &)?[ -](?:[A-Z][A-Za-z']*|\d+)?| of| &| ){0,3}")


def spellings():
    """Ways to write each word of English as a name, with the word's rank: `Bmw` and `BMW`, `State Farm`."""
    frequency = get_frequency_dict("en")
    for rank, word in enumerate(word for word in frequency if re.fullmatch(r"\d*[a-z][a-z0-9]*", word)):
        yield rank, word.capitalize()
        if len(word) <= INITIALS:
            yield rank, word.upper()
        halves = [(word[:cut], word[cut:]) for cut in range(3, len(word) - 2)] if rank >= COMMON else []
        for pair in halves:
            if min(frequency.get(half, 0) for half in pair) >= PART:
                yield rank, " ".join(pair).title()


def chances(texts):
    """The log of each text's chance of following `PROMPT`."""
    model, chance = LanguageModel(SMALL), {(): 0.0}
    paths = model.tokens(f" {text}" for text in texts)
    for depth in range(max(map(len, paths))):
        children = defaultdict(set)
        for path in paths:
            if len(path) > depth and chance.get(path[:depth], -np.inf) > LEAST_WORD:
                children[path[:depth]].add(path[depth])
        for path, following in model.next_tokens(PROMPT, children):
            chance |= {(*path, token): chance[path] + float(following[token]) for token in children[path]}
    return [chance.get(path, -99) for path in paths]


def words():
    """The rank, the text and the log chance of each spelling."""
    ranks, texts = zip(*spellings(), strict=True)
    return list(zip(ranks, texts, chances(texts), strict=True))


def phrases():
    """Runs of capitalised words with which the model goes on from `SEARCHES`, and the log chance of each."""
    model, frontier, found = LanguageModel(SMALL), {(): 0.0}, {}
    pieces = model.tokenizer.batch_decode([[token] for token in range(len(model.tokenizer))])
    ends = np.array([bool(re.match(r"[,.;:!?\n]| [a-z(]", piece)) for piece in pieces])
    for depth in range(PHRASE_TOKENS + 1):
        reached, frontier = frontier, {}
        for path, following in model.next_tokens(SEARCHES, reached):
            text = "".join(pieces[token] for token in path)
            found[text.strip()] = reached[path] + float(np.log(np.exp(following[ends]).sum()))
            chances = reached[path] + following * (1 if depth else FIRST_TOKEN)
            for token in np.flatnonzero(chances > LEAST_PHRASE).tolist():
                if _PHRASE.fullmatch(text + pieces[token]):
                    frontier[*path, token] = float(chances[token])
    return found


def key(text):
    """What all spellings of a text share, and the table lists it under."""
    return re.sub(r"[\W_]", "", text.lower())


def vocabulary(words, phrases):
    """The common words, the likeliest phrases, and the rare words that are likeliest as names: a spelling of each."""
    best = {}
    for rank, text, chance in sorted(words, key=lambda word: -word[2]):
        best.setdefault(rank, (text, chance))
    common = [text for rank, (text, _) in best.items() if rank < COMMON]
    rare = sorted((np.log(rank) - chance, text) for rank, (text, chance) in best.items() if rank >= COMMON)
    whole = sorted((-chance, text) for text, chance in phrases.items() if re.search(r"[ -](?!of$)\w[\w']*$", text))
    texts = common + [text for _, text in whole[:PHRASES] + rare[:RARE]]
    return sorted({key(text): text for text in reversed(texts)}.values())


def vectors(texts):
    model = LanguageModel(LARGE, LAYERS)
    paths, found = model.tokens(f" {text}{ENDING}" for text in texts), {}
    for batch, states in model.states(PROMPT, paths):
        found.update(zip(batch, states.half().numpy(), strict=True))
    return np.array([found[path] for path in paths])


def cached(path, compute):
    if not path.exists():
        path.write_text(json.dumps(compute()))
    return json.loads(path.read_text())


def main(folder):
    folder.mkdir(exist_ok=True)
    texts = vocabulary(cached(folder / "words.json", words), cached(folder / "phrases.json", phrases))
    np.savez(folder / "vectors.npz", texts=texts, keys=list(map(key, texts)), vectors=vectors(texts))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
