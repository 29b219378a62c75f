"""The evidence that a word, where it stands, is a firm's name."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

from cobid.terms.kinds.model import Features
from cobid.terms.kinds.tokens import Tokens, beside, in_text, slot
from cobid.terms.kinds.usage import HABITS, Usage
from cobid.terms.kinds.words import ORDINARY, STEPS

_SPELT_RIGHT = 600  # how many of the account's commonest words a rare one may be a misspelling of
_CHUNK = 4096
# A slot is a word's neighbours, such as `_ solar reviews`. Where others in a slot look like names, so may this one.
_SLOTS = {"narrow_slot": (-1, 1), "wide_slot": (-1, 1, 2)}


@dataclass(frozen=True, eq=False)
class NameEvidence:
    usage: Usage

    def features(self, tokens: Tokens) -> Features:
        """Those of each row of `tokens.table`. Unless `tokens` are the account's own, each text counts as seen once."""
        usage, col, new = self.usage, pl.col, tokens is not self.usage.tokens
        facts, slots = self._own if not new else self._read(tokens)
        habits = tokens.table.select(**HABITS) if new else usage.habits
        words = facts.hstack(tokens.by_stem(usage.stems.join(self._usual_slots, "stem", "left")).fill_null(0))
        ids, uses = tokens.table["id"].to_numpy(), col("uses")
        if new:  # then each use of a word has figures of its own
            words, ids = tokens.by_word(words), np.arange(tokens.table.height)
            words = words.with_columns(
                uses + 1, col("usual_slot") + slots["narrow_slot"], *(col(here.name) + here for here in habits)
            )
        share = (uses / max(usage.texts.height, 50)).log10()
        words = words.with_columns(common=(share + 2).clip(0) * (uses > 2), very_common=(share + 1.2).clip(0))
        lone = col("very_common") == 0
        words = words.with_columns(
            # A name that fills a large share of the searches is more often the device or make that products are for.
            lone_firm=col("like_firm") ** 2 * (1 - col("in_dictionary") / 2) * lone,
            lone_odd=col("odd") ** 2 * lone,
        )
        at_hand = words.select("uses", "common", "odd", "closeness", "lone_firm", "lone_odd").cast(pl.Float32)[ids]
        rows = tokens.table.hstack(at_hand).with_columns(together=self._together(tokens), rare=col("common") == 0)
        of_uses = rows.select(
            *("model", "number", "intent", "firm", "legal", *slots),
            *(here.alias(f"here_{here.name}") for here in habits),
            **{
                f"{side}_{name}": beside(col(name), step).fill_null(0)
                for side, step in (("previous", -1), ("next", 1))
                for name in ("common", "odd", "closeness")
            },
            bound=col("together") / (uses + 1),
            bound_back=beside(col("together"), -1).fill_null(0) / (uses + 1),
            lone_firm=col("lone_firm") * ~col("legal"),
            lone_odd=col("lone_odd") * (col("content") & ~col("model")),
            text_size=col("size").clip(upper_bound=8).cast(pl.Float32).log(),
            other_rare=(in_text(col("rare")) - col("rare")).clip(upper_bound=3),
            before_legal=beside(col("legal") | col("firm"), 1).fill_null(False),
        )
        of_words = words.select(
            *(*facts.columns, "common", "very_common"),
            **{f"mostly_{name}": col(name) / (uses + 1) for name in HABITS},
            usual_slot=col("usual_slot") / uses,
            uses=uses.log10().clip(upper_bound=1),
            inflected=col("forms") > 1,
            in_keywords=col("bid_on") / (uses + 1),
        )
        return Features(of_uses, of_words.cast(pl.Float32), ids)

    @cached_property
    def _own(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        return self._read(self.usage.tokens)

    @cached_property
    def _own_facts(self) -> pl.DataFrame:
        return self._word_features(self.usage.tokens)

    def _read(self, tokens: Tokens) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The features that a word has wherever it stands, and for each use how odd others in its slots are."""
        col, own = pl.col, tokens is self.usage.tokens
        facts = self._own_facts if own else self._word_features(tokens)
        counted = col("content") & ~col("model") & own  # a word is no evidence for itself
        rows = tokens.table.select(counted=counted, odd=counted * facts["odd"].gather(tokens.table["id"]))
        oddness = (col("oddness").fill_null(0) - col("odd")).clip(0)
        slots = {}
        for name, (keys, known) in self._slots.items():
            found = rows.with_columns(key=keys if own else slot(tokens, _SLOTS[name]))
            found = found.join(known, "key", "left", maintain_order="left")
            slots[name] = found.select((oddness + 0.4) / (col("fillers").fill_null(0) - col("counted") + 2)).to_series()
        return facts, pl.DataFrame(slots).cast(pl.Float32)

    @cached_property
    def _slots(self) -> dict[str, tuple[pl.Series, pl.DataFrame]]:
        """The slot of each use, and for each slot how many different words fill it and how odd they are in all."""
        tokens, col, found = self.usage.tokens, pl.col, {}
        rows = tokens.table.select("id", "content", "model", odd=self._own_facts["odd"].gather(tokens.table["id"]))
        for name, steps in _SLOTS.items():
            keys = slot(tokens, steps)
            filled = rows.with_columns(key=keys).filter("content", ~col("model"))
            filled = filled.filter((col("key") + col("id").hash()).is_first_distinct())
            found[name] = keys, filled.group_by("key").agg(fillers=pl.len(), oddness=pl.sum("odd").round(4))
        return found

    @cached_property
    def _usual_slots(self) -> pl.DataFrame:
        tokens = self.usage.tokens
        sums = tokens.vocabulary.select("stem", usual_slot=tokens.sums(self._own[1]["narrow_slot"]))
        return sums.group_by("stem").agg(pl.sum("usual_slot").round(4))

    def _together(self, tokens: Tokens) -> pl.Series:
        """How often the account has each word followed by the one that follows it here."""
        own = self.usage.tokens
        pairs = slot(tokens, (0, 1)).to_frame("key")
        counts = (pairs if tokens is own else slot(own, (0, 1)).to_frame("key")).group_by("key").len()
        together = pairs.join(counts, "key", "left", maintain_order="left")["len"].fill_null(0)
        return together.cast(pl.Float32) * (tokens.table["at"] < tokens.table["size"] - 1)

    def _word_features(self, tokens: Tokens) -> pl.DataFrame:
        usage, col, word, vectors = self.usage, pl.col, pl.col("word"), tokens.word_vectors
        core = usage.tokens.word_vectors[usage.core["id"].to_numpy()]
        main = [stem for stem in usage.core["stem"].head(30) if len(stem) >= 3] or [" "]
        compounding = bool(usage.account.language.grammar.joints)
        words = tokens.vocabulary.with_columns(
            slip=self._slips(tokens),
            holds_core=col("stem").str.contains_any(main) & ~col("stem").is_in(main),
            like_name=col("like_firm") + col("like_person"),
        )
        plain = pl.max_horizontal("in_dictionary", "slip", "town", ORDINARY & compounding)
        odd = pl.max_horizontal(
            (1 - plain) * (1 - col("like_modifier")), col("like_name").clip(0, 1) ** 2, col("like_emblem") / 2
        )
        return words.select(
            *STEPS,
            *("compound", "name_part", "has_vector", "town", "town_or_name", "slip"),
            odd=odd,
            in_compounds=(usage.compounds_with(words["word"]).clip(upper_bound=8) + 1).log(),
            unknown=col("frequency") == 0,
            rare_ordinary=col("in_dictionary") * ~col("has_vector"),
            ordinary_compound=ORDINARY & compounding & (col("in_dictionary") == 0),
            compound_of_core=col("holds_core") & compounding,
            coined_from_core=col("holds_core") & (col("in_dictionary") == 0) & (not compounding),
            international=(col("frequency_abroad") - col("frequency") + 2).clip(0) * (col("frequency_abroad") > 0),
            letters=word.str.len_chars().clip(upper_bound=16).log(),
            initials=word.str.len_chars() <= 3,
            no_vowel=~word.str.contains(r"[aeiouyäöüáéíóú\d]"),
            other_script=~word.str.contains(r"[\p{Latin}\d]"),
            plural=word.str.ends_with("s"),
            participle=word.str.contains("(ing|ed)$"),
            closeness=vectors @ usage.centre,
            nearest=np.sort(vectors @ core.T, axis=1)[:, -4:-1].sum(axis=1) / 3,
        )

    def _slips(self, tokens: Tokens) -> pl.Series:
        """How like a misspelling of one of the account's commoner ordinary words each word is, from 0 to 1."""
        uses, usage = pl.col("uses"), self.usage
        known = usage.tokens.vocabulary.with_columns(uses=usage.tokens.by_stem(usage.stems)["uses"])
        right = known.filter(uses >= 3, ~pl.col("number"), ORDINARY | (uses > usage.texts.height / 12))
        right = right.sort("uses", "word", descending=True).head(_SPELT_RIGHT)
        words = tokens.vocabulary.with_columns(uses=tokens.by_stem(usage.stems)["uses"].fill_null(1))
        doubtful = words.filter(pl.col("frequency") < 3, pl.col("in_dictionary") == 0, ~pl.col("number"))
        slips = np.zeros(words.height)
        for some in doubtful.iter_slices(_CHUNK):
            pairs = some["word"].to_list(), right["word"].to_list()
            alike = process.cdist(*pairs, scorer=OSA.normalized_similarity, score_cutoff=0.65)
            alike *= right["uses"].to_numpy() >= 3 * some["uses"].to_numpy()[:, None]
            slips[some["id"]] = 2 * alike.max(axis=1, initial=0.5) - 1
        return pl.Series(slips)
