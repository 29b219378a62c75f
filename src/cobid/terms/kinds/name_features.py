"""The evidence that a word, where it stands, is a firm's name."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from cobid.terms.kinds.model import Features
from cobid.terms.kinds.spelling import as_pairs, respelt, slips
from cobid.terms.kinds.tokens import Tokens, beside, in_text, slot
from cobid.terms.kinds.usage import HABITS, Usage
from cobid.terms.kinds.words import CLASSES, ORDINARY, STEPS, firm_like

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
        at_hand = words.select(
            "uses", "common", "odd", "closeness", "lone_firm", "lone_odd", "foreign", "is_firm", "is_thing"
        ).cast(pl.Float32)[ids]
        rows = tokens.table.hstack(at_hand).with_columns(*self._with_next(tokens), rare=col("common") == 0)
        other_foreign = (in_text(col("foreign") > 0) - col("foreign")) > 0
        of_uses = rows.select(
            *("model", "number", "intent", "firm", "legal", *slots),
            *(here.alias(f"here_{here.name}") for here in habits),
            **{
                f"{side}_{name}": beside(col(name), step).fill_null(0)
                for side, step in (("previous", -1), ("next", 1))
                for name in ("common", "odd", "closeness")
            },
            # The maker of a device stands before it, and the account is full of the device's name.
            before_device=beside(col("common") * col("odd"), 1).fill_null(0) * (col("common") > 0),
            omissible=self._omissible(tokens),
            lone_foreign=col("foreign") * ~other_foreign,
            other_foreign=other_foreign,
            pair_firm=pl.max_horizontal("make_firm", beside(col("make_firm"), -1)),
            before_thing=beside(col("is_thing"), 1).fill_null(0),
            rare_firm=col("is_firm") * (1 - col("common") / 1.2).clip(0),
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
            # Goods are `for` a device, and it turns up anywhere in a search. A rival leads its searches.
            common_purpose=col("common") * (col("in_purpose") / (uses + 1)).sqrt(),
            common_inside=col("common") * (1 - col("first") / uses),
            common_numbered=col("common") * col("before_number") / uses,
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

    @cached_property
    def _pairs(self) -> pl.DataFrame:
        """How often each pair of neighbouring words comes `together`."""
        return slot(self.usage.tokens, (0, 1)).to_frame("key").group_by("key").len("together")

    def _with_next(self, tokens: Tokens) -> pl.DataFrame:
        """For each word and the next: how often they come `together`, and whether joined up they `make_firm`."""
        firms = as_pairs(firm_like()["word"], tokens).join(firm_like(), "word")
        firms = firms.group_by("key").agg(make_firm=pl.max("is_firm"))
        pairs = slot(tokens, (0, 1)).to_frame("key").join(self._pairs, "key", "left", maintain_order="left")
        pairs = pairs.join(firms, "key", "left", maintain_order="left").drop("key").fill_null(0).cast(pl.Float32)
        return pairs * (tokens.table["at"] < tokens.table["size"] - 1)

    def _apart(self, tokens: Tokens) -> pl.Series:
        """How often the account has each word as two: `dishrack` as `dish rack`."""
        pairs = as_pairs(tokens.vocabulary["word"], self.usage.tokens).join(self._pairs, "key")
        apart = pairs.group_by("word").agg(pl.max("together"))
        return tokens.vocabulary.join(apart, "word", "left", maintain_order="left")["together"].fill_null(0)

    def _omissible(self, tokens: Tokens) -> pl.Series:
        """Whether each text, less each of its words, is one of the account's. A name is, and a product is not."""
        rest = tokens.bag_keys[tokens.table["row"]] - tokens.table["key"].to_numpy()
        return pl.Series("omissible", rest).is_in(pl.Series(self.usage.tokens.bag_keys).implode())

    def _word_features(self, tokens: Tokens) -> pl.DataFrame:
        usage, col, word, vectors = self.usage, pl.col, pl.col("word"), tokens.word_vectors
        core = usage.tokens.word_vectors[usage.core["id"].to_numpy()]
        main = [stem for stem in usage.main_stems if len(stem) >= 3] or [" "]
        compounding = bool(usage.account.language.grammar.joints)
        words = tokens.vocabulary.with_columns(
            slip=slips(usage, tokens),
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
            *(f"is_{name}" for name in CLASSES),
            *("classed", "foreign"),
            respelt=respelt(usage, tokens),
            apart=(self._apart(tokens) / tokens.by_stem(usage.stems)["uses"].fill_null(1)).log1p().clip(upper_bound=3),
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
            plural=word.str.ends_with("s"),
            participle=word.str.contains("(ing|ed)$"),
            closeness=vectors @ usage.centre,
            nearest=np.sort(vectors @ core.T, axis=1)[:, -4:-1].sum(axis=1) / 3,
        )
