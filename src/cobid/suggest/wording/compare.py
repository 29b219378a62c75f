"""How alike a candidate and an ad's phrases are written, in the several ways that the ranker weighs."""

from contextlib import AbstractContextManager
from math import sqrt

import numpy as np

from cobid.core import scratch
from cobid.core.arrays import Array, Lists
from cobid.core.jit import compiling_aside, fast_kernel
from cobid.suggest.wording.phrases import GRAM_BUCKETS, MOST_WORDS, Phrases

# "Cosine" is of idf-weighted words or character n-grams. A word's "match" is its n-gram cosine with the nearest word
# of the ad, and its "share" the part of the ad's phrases that have it.
MEASURES = (
    "mean word cosine",
    "best word cosine",
    "mean gram cosine",
    "best gram cosine",
    "second-best gram cosine",
    "word cosine with the ad's centroid",
    "most of one phrase that it contains",
    "idf part that the ad has",
    "idf-weighted match",
    "idf-weighted share",
    "worst match",
    "weight of the worst-matched word",
    "match of the first word",
    "match of the last word",
    "part of its word pairs that the ad has",
    "has a number that the ad lacks",
    "weight of the most shared word that it lacks",
    "idf sum of matches",
    "place of its words in the ad's phrases",
    "length",
    "mean idf",
    "number of the ad's phrases",
    "cohesion of the ad",
)
_ROW = np.dtype([(name, np.float32) for name in MEASURES])  # so that the kernel writes each measure by its name
BEST_GRAM_COSINE = MEASURES.index("best gram cosine")
CONTAINED = MEASURES.index("most of one phrase that it contains")
LENGTH = MEASURES.index("length")  # n / (n + 4), of n words
MATCH = MEASURES.index("idf-weighted match")

# A distinct word of the ad. `dot` and `last_in` are for the candidate at hand, and `touched` lists those with a `dot`.
_OWN = np.dtype(
    [("word", np.uint32), ("touched", np.uint32), ("stem", np.int32), ("last_in", np.int32)]
    + [(name, np.float32) for name in ("scale", "share", "place", "dot")]
)
# A word of the candidates: the ad's `same` word or -1, and its `match`.
_MET = np.dtype([("word", np.uint32), ("same", np.int32), ("last_in", np.int32), ("match", np.float32)])
_LINK = np.dtype([("own", np.uint32), ("next", np.uint32), ("weight", np.float32)])
_HEAVIEST = 4  # of the ad's words are looked for in each candidate


def compare(seeds: Phrases, ads: Lists, pool: Phrases, candidates: Lists, gram_weight: Array) -> tuple[Array, Array]:
    """MEASURES for each candidate of each ad, and the place in `ads.items` of the phrase that it is most like."""
    rows, nearest = np.zeros(len(candidates.items), _ROW), np.zeros(len(candidates.items), np.int64)
    own_words = seeds.words.take(ads.items)
    own_words = Lists(own_words.starts[ads.starts], own_words.items)
    size, links = int(ads.sizes().max(initial=0)), _most_within(own_words, seeds.grams) + 1
    own = min(int(own_words.sizes().max(initial=0)), len(seeds.stem)) + 1
    met = min(int(candidates.sizes().max(initial=0)) * MOST_WORDS, len(pool.stem)) + 1
    by_word, by_gram = np.empty((2, own, size), np.float32)
    word_sums, gram_sums, contained = np.empty((3, size), np.float32)
    slot, head = scratch.zeros(max(len(seeds.stem), len(pool.stem))), scratch.zeros(GRAM_BUCKETS, 1)
    _compare(
        *seeds.words.unsigned(), *seeds.grams.unsigned(), seeds.stem, seeds.idf, seeds.square,
        *pool.words.unsigned(), *pool.grams.unsigned(), pool.stem, pool.idf, pool.square, pool.has_digit,
        *ads.unsigned(), *candidates.unsigned(), gram_weight, slot.view(np.uint32), head.view(np.uint32),
        np.empty(links, _LINK), np.zeros(own, _OWN), np.empty(met, _MET), word_sums, gram_sums, contained,
        by_word, by_gram, np.empty((met, size), np.float32), np.zeros((own, own // 64 + 1), np.int64),
        np.empty(_HEAVIEST, np.uint32), np.empty(_HEAVIEST, np.float32), rows, nearest,
    )  # fmt: skip
    return rows.view(np.float32).reshape(-1, len(MEASURES)), nearest


def load_kernel() -> None:
    """From the cache, or on a first run by compiling it, which can go on beside other work."""
    none, floats = Lists.from_rows([]), np.empty(0, np.float32)
    phrases = Phrases(none, none.items, none, floats, np.empty(0, np.bool_), floats)
    compare(phrases, none, phrases, none, floats)


def compiling_ahead() -> AbstractContextManager[None]:
    """For a command that will compare: this kernel takes as long to compile as all the others."""
    return compiling_aside(_compare, load_kernel)


def _most_within(outer: Lists, inner: Lists) -> int:
    """The most items of `inner` that one row of `outer` leads to."""
    return int(outer.row_sums(inner.extents(outer.items)[1]).max(initial=0))


@fast_kernel
def _compare(
    seed_starts: Array, seed_words: Array, seed_gram_starts: Array, seed_grams: Array, seed_stem: Array,
    seed_idf: Array, seed_square: Array, starts: Array, words: Array, gram_starts: Array, grams: Array, stem: Array,
    idf: Array, square: Array, has_digit: Array, ad_starts: Array, ad_rows: Array, candidate_starts: Array,
    candidates: Array, gram_weight: Array, slot: Array, head: Array, chain: Array, own: Array, met: Array,
    word_sums: Array, gram_sums: Array, contained: Array, by_word: Array, by_gram: Array, gram_dots: Array,
    follows: Array, heaviest: Array, heaviest_weight: Array, out: Array, nearest: Array,
) -> None:  # fmt: skip
    """`by_word` and `by_gram` hold 1 / the norm of each phrase of the ad, for each word that it has. `follows` has a
    bit for each pair of adjacent words. `head` and `chain` are linked lists of the ad's words, by gram. The
    sums and `contained` are of the candidate at hand with each phrase.
    """
    zero = np.float32(0)
    for ad in range(len(ad_starts) - 1):
        size, count, links = np.int64(ad_starts[ad + 1] - ad_starts[ad]), 0, 1
        for s in range(size):
            phrase = ad_rows[ad_starts[ad] + s]
            first, last = seed_starts[phrase], seed_starts[phrase + 1]
            word_square, gram_square, before = zero, zero, -1
            for k in range(first, last):
                word = seed_words[k]
                u = slot[word] - 1 if slot[word] else count
                mine = own[u]
                if u == count:
                    count += 1
                    slot[word], mine.word, mine.share, mine.place = count, word, zero, zero
                    mine.stem, mine.scale = seed_stem[word], 1 / sqrt(seed_square[word])
                    for other in range(size):
                        by_word[u, other] = by_gram[u, other] = zero
                    for j in range(seed_gram_starts[word], seed_gram_starts[word + 1]):
                        gram, new = seed_grams[j], chain[links]
                        new.own, new.next, new.weight, head[gram] = u, head[gram], gram_weight[gram], links
                        links += 1
                if before >= 0:
                    follows[before, u >> 6] |= 1 << (u & 63)
                before = u
                if by_word[u, s] == 0:
                    by_word[u, s] = 1
                    word_square += seed_idf[word] * seed_idf[word]
                    gram_square += seed_square[word]
                    mine.share += 1
                    mine.place += (k - first + 0.5) / (last - first)
            for k in range(first, last):
                u = slot[seed_words[k]] - 1
                by_word[u, s], by_gram[u, s] = 1 / sqrt(word_square), 1 / sqrt(gram_square)
        if count == 0:
            continue

        # Find the norm of the ad's centroid, and its heaviest words.
        centroid = zero
        for i in range(len(heaviest)):
            heaviest[i], heaviest_weight[i] = 0, zero
        for u in range(count):
            mine, total = own[u], zero
            slot[mine.word] = 0
            mine.place /= mine.share
            mine.share /= size
            for s in range(size):
                total += by_word[u, s]
            centroid += total * total * seed_idf[mine.word] * seed_idf[mine.word]
            heavy, weight = u, mine.share * mine.share * seed_idf[mine.word]
            for i in range(len(heaviest)):
                if weight > heaviest_weight[i]:
                    heaviest[i], heavy = heavy, heaviest[i]
                    heaviest_weight[i], weight = weight, heaviest_weight[i]
        cohesion = sqrt(centroid) / size

        # Candidates share many words, so each word's likeness to the ad is cached at its `slot`.
        known = 0
        for c in range(candidate_starts[ad], candidate_starts[ad + 1]):
            first, last = starts[candidates[c]], starts[candidates[c] + 1]
            if first == last:
                continue
            for s in range(size):
                word_sums[s] = gram_sums[s] = contained[s] = zero
            word_square = gram_square = idf_sum = covered = matched = shared = place = lacking = zero
            worst, joined, before, odd_number = np.float32(1), 0, -1, False
            for k in range(first, last):
                word = words[k]
                w = slot[word] if slot[word] else np.uint32(known + 1)
                its = met[w]
                if w > known:
                    known, n, closest = known + 1, np.uint64(0), zero
                    slot[word], its.word, its.same, its.last_in = w, word, -1, -1
                    for j in range(gram_starts[word], gram_starts[word + 1]):
                        at = head[grams[j]]
                        while at:
                            link = chain[at]
                            at, mine, own[n].touched = link.next, own[link.own], link.own
                            n += np.uint64(mine.dot == 0)
                            mine.dot += link.weight
                    for s in range(size):
                        gram_dots[w, s] = zero
                    for i in range(n):
                        v = own[i].touched
                        mine, dot = own[v], own[v].dot
                        closest, mine.dot = max(closest, dot * mine.scale), zero
                        its.same = v if mine.stem == stem[word] else its.same
                        for s in range(size):
                            gram_dots[w, s] += dot * by_gram[v, s]
                    its.match = closest / sqrt(square[word])
                u, weight = its.same, idf[word]
                if before >= 0 and u >= 0:
                    joined += follows[before, u >> 6] >> (u & 63) & 1
                before = u
                if its.last_in == c:
                    continue
                its.last_in = c
                word_square += weight * weight
                gram_square += square[word]
                idf_sum += weight
                matched += weight * its.match
                worst, lacking = min(worst, its.match), max(lacking, weight - weight * its.match)
                for s in range(size):
                    gram_sums[s] += gram_dots[w, s]
                if u < 0:
                    odd_number |= has_digit[word]
                    continue
                own[u].last_in = c + 1
                covered += weight
                shared += weight * own[u].share
                place += weight * own[u].place
                for s in range(size):
                    part = weight * by_word[u, s]
                    word_sums[s] += weight * part
                    contained[s] += part * part

            word_total = word_best = gram_total = gram_best = gram_second = most = missing = zero
            best = 0
            for s in range(size):
                word_total += word_sums[s]
                gram_total += gram_sums[s]
                word_best, most = max(word_best, word_sums[s]), max(most, contained[s])
                gram_second = max(gram_second, min(gram_best, gram_sums[s]))
                best, gram_best = s if gram_sums[s] > gram_best else best, max(gram_best, gram_sums[s])
            nearest[c] = ad_starts[ad] + best
            word_scale, gram_scale = 1 / sqrt(word_square), 1 / sqrt(gram_square)
            for i in range(len(heaviest)):
                if own[heaviest[i]].last_in != c + 1:
                    missing = max(missing, heaviest_weight[i])
            row, length = out[c], last - first
            row["mean word cosine"] = word_total * word_scale / size
            row["best word cosine"] = word_best * word_scale
            row["mean gram cosine"] = gram_total * gram_scale / size
            row["best gram cosine"] = min(gram_best * gram_scale, 1.0)
            row["second-best gram cosine"] = min(gram_second * gram_scale, 1.0)
            row["word cosine with the ad's centroid"] = row["mean word cosine"] / cohesion
            row["most of one phrase that it contains"] = most
            row["idf part that the ad has"] = covered / idf_sum
            row["idf-weighted match"], row["idf-weighted share"] = matched / idf_sum, shared / idf_sum
            row["worst match"], row["weight of the worst-matched word"] = worst, lacking
            row["match of the first word"] = met[slot[words[first]]].match
            row["match of the last word"] = met[slot[words[last - 1]]].match
            row["part of its word pairs that the ad has"] = joined / (length - 1) if joined else 0.0
            row["has a number that the ad lacks"] = odd_number
            row["weight of the most shared word that it lacks"] = missing
            row["idf sum of matches"] = matched / (matched + 2)
            row["place of its words in the ad's phrases"] = place / covered if covered else 0.5
            row["length"], row["mean idf"] = length / (length + 4), idf_sum / length
            row["number of the ad's phrases"], row["cohesion of the ad"] = 1 - 1 / sqrt(size), cohesion

        for w in range(1, known + 1):
            slot[met[w].word] = 0
        for u in range(count):
            for j in range((count + 63) >> 6):
                follows[u, j] = 0
            for j in range(seed_gram_starts[own[u].word], seed_gram_starts[own[u].word + 1]):
                head[seed_grams[j]] = 0
