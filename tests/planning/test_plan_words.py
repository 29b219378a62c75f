"""How a plan reads a description's verbs and spellings. All phrases are made up."""

import polars as pl
import pytest

from cobid.planning import fit
from cobid.planning.denials import without_denials
from cobid.planning.lead_ins import clauses
from cobid.planning.offers import business_of
from cobid.planning.page import sentences
from cobid.planning.spellings import Spellings
from cobid.planning.verbs import verbs_in
from cobid.planning.wording import content_words, runs, words_in
from cobid.text import ENGLISH, language_of


@pytest.mark.parametrize(
    ("code", "sentence", "verbs"),
    [
        ("en", "we rent out storage units", "rent"),
        ("en", "we design, print and frame posters", "design print frame"),
        ("en", "our team can clean your gutters", "clean"),
        ("en", "our friendly mechanics repair and service bikes", "repair service"),
        ("en", "we sell bikes and hire out kayaks", "sell hire"),
        ("en", "we paint walls with our own paint", ""),
        ("en", "we are roofers", ""),
        ("en", "we do catering", ""),
        ("en", "our dog food and treats", ""),
        ("de", "wir planen und bauen treppen", "planen bauen"),
        ("de", "dazu liefern wir treppen und tore", "liefern"),
        ("de", "unser team baut treppen", "baut"),
        ("nl", "wij huren en kopen fietsen", "huren kopen"),
        ("fr", "notre équipe loue des vélos", "loue"),
        ("es", "en madrid alquilamos y reparamos bicicletas", "alquilamos reparamos"),
        ("es", "préstamos para coches", ""),
        ("pt", "nossa equipe aluga bicicletas", "aluga"),
        ("it", "a roma vendiamo biciclette", "vendiamo"),
    ],
)
def test_the_verbs_are_what_the_business_does(code, sentence, verbs):
    assert verbs_in(sentence, language_of(code)) == set(verbs.split())


def offers(text, phrases, language=ENGLISH):
    searched = [content_words(phrase, language) for phrase in phrases]
    return {offer.text for offer in business_of(sentences(text), [], searched, language).offers}


@pytest.mark.parametrize("doing", ["We rent out", "Our team rents out", "We rent and sell", "Boxly rents out"])
def test_a_verb_is_no_offer(doing):
    found = offers(f"{doing} storage units.", ["houses for rent", "rent", "storage units", "rent and sell"])
    assert "storage units" in found
    assert all("storage" in offer or "units" in offer for offer in found)


@pytest.mark.parametrize(
    ("code", "text", "thing", "verb"),
    [
        ("de", "Dazu bauen wir Treppen aus Stahl.", "treppen", "bauen"),
        ("fr", "Notre équipe loue des vélos.", "vélos", "loue"),
        ("es", "También alquilamos bicicletas.", "bicicletas", "alquilamos"),
        ("es", "Préstamos que concedemos.", "préstamos", "concedemos"),
    ],
)
def test_the_thing_beside_the_verb_is_the_offer(code, text, thing, verb):
    assert offers(text, [thing, verb], language_of(code)) == {thing}


@pytest.mark.parametrize(
    "spelt",
    ["vise vice", "tires tyres", "jewelry jewellery", "molding moulding", "fibre fiber", "organizer organisers"],
)
def test_another_spelling_is_the_same_offer(spelt):
    own, other = spelt.split()
    assert f"steel {own}" in offers(f"We sell steel {own}.", [f"steel {other}", other])
    spellings = Spellings(frozenset(["steel", own]), [("steel", other), (other,)], ENGLISH)
    assert words_in(spellings.respelt(runs(other, ENGLISH))) == (own,)


def test_a_spelling_that_is_mostly_another_word_counts_only_beside_the_trades_words():
    phrases = ["bench vice", "vice president", "miami vice", "vice squad", "vice", "bench visa"]
    spellings = Spellings(frozenset(["bench", "vise"]), [content_words(one, ENGLISH) for one in phrases], ENGLISH)
    assert [" ".join(words_in(spellings.respelt(runs(one, ENGLISH)))) for one in phrases] == [
        "bench vise",
        *phrases[1:],
    ]


@pytest.mark.parametrize(
    ("text", "phrases", "expected"),
    [
        ("Kayak dealership.", ["kayak"], {"kayak"}),
        ("We sell lanterns, and candles too.", ["lanterns", "candles"], {"lanterns", "candles"}),
        ("We sell lanterns, along with candles.", ["lanterns", "candles"], {"lanterns", "candles"}),
        (
            "We come to your home and fix ovens and fridges, all makes.",
            ["oven repair", "fridge repair", "ovens", "repair"],
            {"ovens repair", "fridges repair"},
        ),
    ],
)
def test_the_offers_of_a_seller_an_afterthought_and_a_repairer(text, phrases, expected):
    assert offers(text, phrases) == expected


def kept(wordings, fits):
    """The wordings are given the most searched first."""
    rows = pl.DataFrame({"wording": wordings, "fit": fits, "volume": range(len(fits), 0, -1)})
    return set(
        rows.filter(fit.kept(rows.with_columns(stated=False, seed=False, lacks_key=False, barred=False)))["volume"]
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Window treatments made to measure, including roller shades.", {"window treatments", "roller shades"}),
        ("From spray paint to wood stain, we have it all.", {"spray paint", "wood stain"}),
        ("Power tools for professionals - miter saws and more - at trade prices.", {"power tools", "miter saws"}),
        ("Compare prices on rental cars.", {"rental cars"}),
        ("Motorcycle gear store carrying helmets.", {"motorcycle gear", "helmets"}),
        ("Our mechanics repair dryers and ovens of all makes.", {"dryers repair", "ovens repair"}),
        ("Book Caribbean, Alaska and Baltic cruises.", {"caribbean cruises", "alaska cruises"}),
        ("A furniture store. You'll find sofas and beds.", {"sofas", "beds"}),
        ("We sell soap making kits and speaker carrying cases.", {"soap making kits", "speaker carrying cases"}),
        ("Electronics repair in Denver.", {"electronics repair"}),
        ("Light up with solar lanterns.", {"solar lanterns"}),
    ],
)
def test_the_ways_in_which_a_description_lists_its_offers(text, expected):
    assert expected <= offers(text, sorted(expected))


def test_a_range_of_occasions_is_no_offer():
    text = "From the first day of school to the morning commute, we have backpacks."
    assert offers(text, ["backpacks", "school", "morning commute"]) == {"backpacks"}


def test_a_head_terms_plural_and_other_spelling_are_head_terms_too():
    assert kept([*map(str, range(21)), "0", "rare"], [0.65] * 23) == {*range(4, 24), 2}


def test_of_phrases_searched_equally_often_the_shortest_are_the_head_terms():
    wordings = [*(f"oak table {size}" for size in range(30)), "oak table"]
    rows = pl.DataFrame({"wording": wordings, "fit": 0.65, "volume": 1})
    found = fit.kept(rows.with_columns(stated=False, seed=False, lacks_key=False, barred=False))
    assert found[-1] and found.sum() == 20


@pytest.mark.parametrize(("sure", "doubts"), [(10, 0), (20, 1), (60, 3)])
def test_only_a_long_plan_affords_head_terms_in_doubt(sure, doubts):
    found = kept([*map(str, range(4 + sure))], [0.5] * 4 + [0.9] * sure)
    assert found == {*range(1, sure + 1), *range(sure + 4, sure + 4 - doubts, -1)}


@pytest.mark.parametrize(
    "rest",
    [
        "in boho and farmhouse styles",
        "from recycled glass",
        "for young children",
        "for weddings, birthday parties, and baby showers",
    ],
)
def test_what_follows_a_preposition_is_no_offer(rest):
    phrases = ["boho styles", "farmhouse styles", "recycled glass", "young children", "birthday parties"]
    assert offers(f"We sell lanterns {rest}.", ["lanterns", "baby showers", *phrases]) == {"lanterns"}


@pytest.mark.parametrize(
    ("code", "text", "thing"),
    [
        ("en", "We specialise in lanterns.", "lanterns"),
        ("en", "A wide range of lanterns.", "lanterns"),
        ("en", "Your experts for lanterns.", "lanterns"),
        ("en", "Since 1985 we sell lanterns.", "lanterns"),
        ("en", "For thirty years, lanterns.", "lanterns"),
        ("en", "All for the garden: lanterns.", "lanterns"),
        ("en", "We sell candles for homes and gardens, and lanterns.", "lanterns"),
        ("de", "Wir sind spezialisiert auf Treppen.", "treppen"),
        ("de", "Ihre Experten für Treppen.", "treppen"),
        ("de", "Seit 1985 bauen wir Treppen.", "treppen"),
        ("nl", "Wij zijn gespecialiseerd in fietsen.", "fietsen"),
        ("fr", "Nous sommes spécialisés dans les vélos.", "vélos"),
        ("es", "Somos expertos en bicicletas.", "bicicletas"),
        ("es", "Nos especializamos en bicicletas.", "bicicletas"),
        ("pt", "Somos especialistas em bicicletas.", "bicicletas"),
        ("it", "Siamo specializzati in biciclette.", "biciclette"),
    ],
)
def test_a_preposition_may_lead_in_to_the_offer(code, text, thing):
    assert offers(text, [thing], language_of(code)) == {thing}


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("plumber in leeds, boiler repair, drain cleaning", ["plumber in leeds", " boiler repair, drain cleaning"]),
        ("wreaths in boho, rustic and farmhouse styles", ["wreaths in boho, rustic and farmhouse styles"]),
    ],
)
def test_a_place_does_not_reach_the_services_listed_after_it(sentence, expected):
    assert clauses(sentence, language_of("en")) == expected


@pytest.mark.parametrize(
    ("code", "text", "denied"),
    [
        ("en", "We install solar panels. No leases, no DIY kits.", ["leases", "diy kits"]),
        ("en", "We repair fridges and do not do AC work.", ["ac"]),
        ("en", "Curtains of all kinds. We don’t carry shower curtains or rods.", ["shower", "rods"]),
        ("en", "We sell all bikes except electric bikes, but we repair them all.", ["electric"]),
        ("en", "No contract phones.", []),
        ("en", "No credit check loans for everyone. Apply today.", []),
        ("en", "Cases that do not crack. We make phone cases.", []),
        ("en", "Bikes and helmets. Nothing for motorcycles or exercise bikes.", ["motorcycles", "exercise"]),
        ("en", "We sell campers. We're not a campground.", ["campground"]),
        ("en", "We sell sofas. Pay nothing for delivery.", []),
        ("de", "Wir bauen Treppen. Tore und Zäune machen wir nicht.", ["tore", "zäune"]),
        ("de", "Wir bauen Treppen, Zäune machen wir nicht.", ["zäune"]),
        ("de", "Unsere Schlosserei baut Treppen, Zäune machen wir nicht.", ["zäune"]),
        ("de", "Treppen bauen wir nicht nur aus Stahl.", []),
        ("de", "Wir bauen Treppen, aber keine Zäune.", ["zäune"]),
        ("es", "Vendemos zapatos. No vendemos botas ni sandalias.", ["botas", "sandalias"]),
    ],
)
def test_what_a_description_rules_out(code, text, denied):
    assert list(map(" ".join, without_denials(sentences(text), language_of(code))[1])) == denied


def test_the_makes_that_a_repairer_lists_are_no_offers():
    text = "Washing machine and fridge repair. Samsung, Whirlpool and Bosch are all serviced."
    found = offers(text, ["samsung fridge repair", "bosch washing machine repair", "whirlpool"])
    assert {"fridge repair", "washing machine repair"} <= found and not found & {"samsung", "whirlpool", "bosch"}
