"""The `because` of each kind of answer."""

import numpy as np

from cobid.competitors.contexts import SLOTS, VERSUS, WORDS, Contexts
from cobid.competitors.log import Log, text_of
from cobid.competitors.matrices import Matrix
from cobid.core.arrays import Array

_SHOWN = 3


def shared_contexts(log: Log, contexts: Contexts, seed: Matrix, core: Array, rows: Array) -> list[str]:
    """For each name, the slots and the words that it most has in common with the seed, whose root word is `core`."""
    theirs, reasons = contexts.of_name[rows], []
    words, slots = contexts.span(WORDS), contexts.span(SLOTS)
    compared = contexts.column(VERSUS, core)[0]
    roots = contexts.roots(WORDS)
    for start, stop in zip(theirs.indptr, theirs.indptr[1:], strict=False):
        columns, weights = theirs.indices[start:stop], theirs.data[start:stop]
        both, here, there = np.intersect1d(seed.indices, columns, assume_unique=True, return_indices=True)
        both = both[np.argsort(-seed.data[here] * weights[there], kind="stable")]
        gaps = [_slot(log, contexts, column) for column in both[both >= slots.start][:_SHOWN]]
        said = set(" ".join(gaps).split())
        company = [word for word in log.spell(roots[both[both < words.stop][:8]]) if word not in said]
        company.sort(key=lambda word: len(word) < 3 or word.isdigit())
        parts = (
            ['compared in "vs" queries'] if compared >= 0 and compared + contexts.span(VERSUS).start in columns else []
        )
        if gaps:
            parts.append("both in " + ", ".join(f'"{gap}"' for gap in gaps))
        if company:
            parts.append(f"both with {', '.join(company[: _SHOWN + 1 - len(gaps)])}")
        if not parts:
            own = columns < words.stop
            strong = columns[own][np.argsort(-weights[own], kind="stable")[:_SHOWN]]
            parts.append(f"no shared word, but similar ones: {', '.join(log.spell(roots[strong]))}")
        reasons.append("; ".join(parts))
    return reasons


def examples(log: Log, queries: Array) -> str:
    """A count of queries, and the most searched that are short enough to read."""
    texts = log.queries["query"].gather(queries[:10]).to_list()
    shown = [f'"{text[:80]}"' for text in sorted(texts, key=lambda text: len(text) > 40)[:2]]
    return f"{len(queries):,} {'query' if len(queries) == 1 else 'queries'}: {', '.join(shown)}"


def _slot(log: Log, contexts: Contexts, column: int) -> str:
    use = contexts.examples
    words = log.spell(log.tokens[use.query[column]])
    start = int(use.start[column] - log.tokens.starts[use.query[column]])
    return text_of([*words[:start], "_", *words[start + int(use.size[column]) :]])
