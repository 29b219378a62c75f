"""Write the made-up example files beside this script. The same seed always gives the same bytes."""

import csv
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
DATES = "March 1, 2026 - May 31, 2026"
rng = random.Random(7)


def split(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


@dataclass
class Market:
    brands: str  # each brand, then its models
    products: str
    needs: str  # what owners of any brand search for
    kinds: str

    def makers(self) -> dict[str, list[str]]:
        return {name.strip(): split(models) for name, models in (part.split(":") for part in self.brands.split(";"))}


MARKETS = {
    "Coffee": Market(
        "tazzoli: prima, duetto, t40; brewvane: arc, arc plus, halo; cremalto: classica, nuova;"
        "copper finch: perch, wing pro; dosetti: d2, d5; moccarel: piccola, grande; steamwick: sw200",
        "espresso machine, coffee maker, coffee grinder, milk frother, coffee machine, kettle, burr grinder",
        "descaling, portafilter, steam wand, water filter, gasket, carafe, grind settings, leaking, not heating,"
        "cleaning tablets, tamper, drip tray",
        "automatic, compact, stainless steel, dual boiler, programmable, single serve, commercial",
    ),
    "Sleep": Market(
        "slumbrel: cloudline, luxe; noxhaven: midnight, dusk, n3; dozewick: original, restore;"
        "drowsy otter: river, float; somnaro: alto, sereno; lullmere: haven, l12; quiltoria: regal",
        "mattress, pillow, mattress topper, bed frame, sheets, duvet, adjustable base",
        "sleep trial, firmness, sagging, off gassing, back pain, side sleepers, fiberglass, showroom,"
        "weight limit, box spring, edge support, unboxing",
        "queen, king, twin, hybrid, memory foam, cooling, firm, organic",
    ),
    "Floor care": Market(
        "dustrel: v7, v9, omni; whirlora: glide, glide max; vortelle: s5, s8; tidy badger: scout, burrow;"
        "sweepwick: edge, edge pro; lintaro: x1, x3; moppetto: aqua",
        "vacuum, robot vacuum, cordless vacuum, steam mop, stick vacuum, carpet cleaner, handheld vacuum",
        "hepa filter, brush roll, battery, not charging, lost suction, attachments, bags, pet hair, dock,"
        "mop pads, belt, hose",
        "bagless, self emptying, lightweight, upright, wet dry, quiet, canister",
    ),
    "Bikes": Market(
        "pedalora: city, tour, p3; ampwick: bolt, bolt st; zephrano: z1, z2; iron heron: marsh, delta;"
        "rovantis: r7, haul; spokelle: mini, metro; voltimber: ridge",
        "electric bike, ebike, cargo bike, folding bike, mountain bike, commuter bike, scooter",
        "battery, range, top speed, charger, throttle, rear rack, fenders, test ride, brake pads, tire size,"
        "display, controller",
        "step through, fat tire, 750w, mid drive, lightweight, class 3, belt drive",
    ),
}


@dataclass
class AdGroup:
    campaign: str
    name: str
    cpc: float
    price: int
    heads: str  # the first three are keywords; shoppers use the others too
    before: str
    after: str


# fmt: off
AD_GROUPS = [
    AdGroup("Coffee", "Espresso machines", 1.45, 420,
            "espresso machine, espresso maker, home espresso machine, cappuccino maker, latte machine, coffee machine",
            "automatic, semi automatic, small, dual boiler, manual, italian, stainless steel, compact, lever",
            "with grinder, with milk frother, for beginners, for office, with steam wand, for small kitchen"),
    AdGroup("Coffee", "Coffee grinders", 0.95, 130,
            "coffee grinder, burr grinder, espresso grinder, coffee bean grinder, coffee mill",
            "electric, manual, conical, flat burr, quiet, hand, single dose, portable, ceramic",
            "for french press, for pour over, with scale, for cold brew, with timer, for travel"),
    AdGroup("Coffee", "Drip coffee makers", 0.85, 110,
            "coffee maker, drip coffee maker, coffee machine, coffee brewer, coffee pot",
            "programmable, 12 cup, 4 cup, thermal, single serve, small, stainless steel, plastic free, white",
            "with grinder, with timer, with thermal carafe, for office, with milk frother, for one person"),
    AdGroup("Coffee", "Pour over and kettles", 0.60, 65,
            "gooseneck kettle, pour over coffee maker, pour over kettle, coffee dripper, electric kettle",
            "glass, ceramic, stainless steel, matte black, copper, small, japanese, plastic free",
            "set, with thermometer, with temperature control, for tea, for travel, gift set"),
    AdGroup("Sleep", "Memory foam mattresses", 2.30, 690,
            "memory foam mattress, foam mattress, mattress in a box, gel mattress, bed in a box, mattress",
            "queen, king, twin, full size, 12 inch, firm, cooling, soft, twin xl",
            "for side sleepers, for back pain, for guest room, without fiberglass, for kids, for rv"),
    AdGroup("Sleep", "Hybrid mattresses", 2.60, 950,
            "hybrid mattress, pocket spring mattress, innerspring mattress, pillow top mattress, mattress in a box,"
            "mattress",
            "queen, king, california king, medium firm, latex, cooling, organic, luxury, extra firm",
            "for back pain, for heavy people, for hot sleepers, for couples, with edge support, for side sleepers"),
    AdGroup("Sleep", "Mattress toppers", 1.05, 140,
            "mattress topper, mattress pad, bed topper, memory foam topper, mattress protector",
            "queen, king, twin xl, cooling, wool, latex, 3 inch, waterproof, bamboo",
            "for back pain, for dorm, for hot sleepers, for sofa bed, with straps, for hip pain"),
    AdGroup("Sleep", "Pillows", 0.80, 70,
            "bed pillows, memory foam pillow, down pillow, cervical pillow, body pillow, pillow",
            "cooling, firm, king size, hotel, adjustable, hypoallergenic, bamboo, latex, soft",
            "for neck pain, for side sleepers, set of 2, for stomach sleepers, for snoring, for hot sleepers"),
    AdGroup("Floor care", "Robot vacuums", 1.55, 380,
            "robot vacuum, robot vacuum and mop, robotic vacuum cleaner, robot mop, automatic vacuum",
            "self emptying, quiet, smart, slim, lidar, self cleaning, wifi, small",
            "for pet hair, for hardwood floors, with mapping, for carpet, for large house, for apartment"),
    AdGroup("Floor care", "Cordless vacuums", 1.20, 240,
            "cordless vacuum, stick vacuum, vacuum cleaner, rechargeable vacuum, handheld vacuum",
            "lightweight, powerful, bagless, quiet, hepa, 2 in 1, small, wall mounted",
            "for pet hair, for hardwood floors, for stairs, for car, with long battery life, for apartment"),
    AdGroup("Floor care", "Steam mops", 0.70, 105,
            "steam mop, floor steamer, steam cleaner, electric mop, hard floor cleaner",
            "cordless, lightweight, handheld, 2 in 1, multi purpose, chemical free, spin",
            "for tile, for hardwood floors, for laminate, for grout, with washable pads, for vinyl floors"),
    AdGroup("Floor care", "Carpet cleaners", 1.00, 190,
            "carpet cleaner machine, carpet shampooer, upholstery cleaner, spot cleaner, rug cleaner, steam cleaner",
            "portable, upright, heated, professional, lightweight, small, deep",
            "for pet stains, for stairs, for car, for couch, for home, with attachments"),
]
# fmt: on

SHOP = "wrenmoor"
BEFORE = split("best, buy, cheap, top rated, affordable, new")
AFTER = split("sale, deals, reviews, near me, online, price, under 200, under 500, black friday, 2026")
# Nobody who types these buys. The account blocks only the last two.
WASTE = split("used {}, {} repair, free {}, {} rental, diy {}, {} repair near me, {} manual pdf, how to clean {}")
WASTE += split("used {} for sale, how to fix {}, {} disposal, {} wholesale, {} jobs")
NEGATIVES = [(campaign, None, f'"{word}"') for campaign in list(MARKETS)[:3] for word in ("wholesale", "jobs", SHOP)]
NEGATIVES += [
    ("Coffee", "Drip coffee makers", '"espresso"'),
    ("Coffee", "Espresso machines", "[cheap espresso machine]"),
    ("Sleep", None, '"air mattress"'),
    ("Sleep", "Pillows", '"throw"'),
    ("Sleep", "Mattress toppers", '"wool"'),  # blocks a live keyword
    ("Floor care", None, '"pool"'),
    ("Floor care", "Robot vacuums", "[robot vacuum reviews]"),
]


def pick(options: list[str]) -> str:
    """Earlier options are likelier, as in any log."""
    return rng.choices(options, [1 / (rank + 1.5) for rank in range(len(options))])[0]


def tail(typical: float) -> int:
    return max(1, round(typical * rng.lognormvariate(0, 1.0)))


def keywords_of(group: AdGroup) -> list[str]:
    heads, before, after = split(group.heads), split(group.before), split(group.after)
    exact = [heads[0], f"{before[0]} {heads[0]}", f"{before[4]} {heads[0]}", f"{heads[0]} {after[0]}"]
    return [f"[{text}]" for text in exact] + [f'"{heads[0]}"', f'"{heads[1]}"', f'"{before[1]} {heads[0]}"', heads[2]]


def shopper_terms(group: AdGroup) -> Iterator[tuple[str, float, float]]:
    """Search terms, each with its typical impressions and its conversion rate."""
    heads, before, after = split(group.heads), split(group.before), split(group.after)
    rivals = list(MARKETS[group.campaign].makers())
    yield from ((head, 2600 / (rank + 1) ** 1.5, 0.035) for rank, head in enumerate(heads))
    yield from ((bare(keyword), 420, 0.05) for keyword in keywords_of(group))
    for _ in range(400):
        head, first, last = pick(heads), pick(before), pick(after)
        if set(head.split()) & set(f"{first} {last}".split()):
            continue
        weight = 1 / (heads.index(head) + 1)
        yield rng.choices(
            [
                (f"{first} {head}", 70 * weight, 0.05),
                (f"{head} {last}", 55 * weight, 0.06),
                (f"{head} {first}", 5 * weight, 0.04),
                (f"{first} {head} {last}", 4 * weight, 0.06),
                (f"{pick(BEFORE)} {head}", 45 * weight, 0.03),
                (f"{head} {pick(AFTER)}", 25 * weight, 0.025),
                (f"best {head} {last}", 14 * weight, 0.04),
                (f"{pick(BEFORE)} {first} {head}", 3 * weight, 0.03),
                (f"{first} {head} {pick(AFTER)}", 3 * weight, 0.03),
                (f"{pick(rivals)} {head}", 30 * weight, 0.008),
                (pick(WASTE).format(head), 130 * weight, 0.0),
            ],
            [16, 12, 3, 16, 6, 9, 6, 8, 9, 7, 10],
        )[0]


def brand_terms(name: str) -> tuple[list[str], list[tuple[str, float, float]]]:
    if name == "Shop name":
        ends = split("home, store, coupon, discount code, reviews, sale, gift card, returns, shipping, outlet")
        terms = [(SHOP, 1500.0, 0.09), ("wren moor", 90, 0.08), ("wrenmore", 60, 0.08)]
        return [f"[{SHOP}]", f'"{SHOP} home"', f"{SHOP} online"], terms + [(f"{SHOP} {end}", 70, 0.07) for end in ends]
    heads = [head for group in AD_GROUPS for head in split(group.heads)[:3]]
    keywords = [f'"{SHOP} {product}"' for product in ("mattress", "espresso machine", "robot vacuum")]
    return [*keywords, f"{SHOP} shop"], [(f"{SHOP} {end}", 22, 0.1) for end in ["mattress", *heads]]


def bare(keyword: str) -> str:
    return keyword.strip('[]"')


def match_type(keyword: str) -> str:
    return {"[": "Exact", '"': "Phrase"}.get(keyword[0], "Broad")


def matches(keyword: str, term: str) -> bool:
    return bare(keyword) == term if match_type(keyword) == "Exact" else f" {bare(keyword)} " in f" {term} "


def account() -> tuple[list[list[object]], list[list[object]]]:
    """The rows of the search terms report and of the keyword report."""
    groups = [(g.campaign, g.name, g.cpc, g.price, keywords_of(g), list(shopper_terms(g))) for g in AD_GROUPS]
    groups += [("Brand", name, 0.35, 260, *brand_terms(name)) for name in ("Shop name", "Shop and product")]
    searches, keyword_rows = [], []
    for campaign, name, cpc, price, keywords, terms in groups:
        blocked = [text for where, group, text in NEGATIVES if where == campaign and group in (None, name)]
        seen, rows = set(), []
        for term, typical, rate in terms:
            excluded = [text for text in blocked if matches(text, term)]
            # A negative that was added during the period leaves its earlier searches in the report.
            if term in seen or any(match_type(text) == "Phrase" for text in excluded):
                continue
            seen.add(term)
            matching = [keyword for keyword in keywords if matches(keyword, term)]
            keyword = max(matching, key=lambda text: (match_type(text) == "Exact", len(text)), default=keywords[-1])
            impressions = tail(typical)
            clicks = sum(rng.random() < (0.2 if campaign == "Brand" else 0.065) for _ in range(impressions))
            sales = sum(rng.random() < rate for _ in range(clicks))
            added = term in map(bare, keywords)
            match = "Exact" if added else match_type(keyword) if matching else "Broad"
            status = "Excluded" if excluded else "Added" if added else "None"
            cost, value = clicks * cpc * rng.uniform(0.7, 1.3), sales * price * rng.uniform(0.6, 1.2)
            rows.append(
                [term, f"{match} match", status, campaign, name, keyword, impressions, clicks, cost, sales, value]
            )
        searches += rows
        for keyword in keywords:
            figures = totals(row for row in rows if row[5] == keyword)
            place = [f"{match_type(keyword)} match", campaign, name]
            keyword_rows.append(["Enabled", keyword, *place, f"{cpc * 1.3:.2f}", *figures])
    rng.shuffle(searches)
    return searches, keyword_rows


def totals(rows: Iterable[list]) -> list[float]:
    return [sum(column) for column in zip(*(row[-5:] for row in rows), [0] * 5, strict=True)]


def query_log() -> Counter[str]:
    log: Counter[str] = Counter()
    anywhere = split(
        "reviews, warranty, sale, coupon, customer service, discount code, near me, price, parts, manual, recall,"
        "black friday, return policy, financing, outlet, canada, refurbished"
    )
    for market in MARKETS.values():
        makers = market.makers()
        products, needs, kinds = split(market.products), split(market.needs), split(market.kinds)
        for rank, (brand, models) in enumerate(makers.items()):
            size = 1 / (1 + 0.35 * rank)
            # Each brand is known for different products, and its owners have different troubles.
            sells = [products[0], *rng.sample(products[1:], 4)]
            troubles = rng.sample(needs, 9)
            log[brand] += round(9000 * size)
            for _ in range(round(330 * size)):
                model, product, other = pick(models), pick(sells), pick([name for name in makers if name != brand])
                query, typical = rng.choices(
                    [
                        (f"{brand} {product}", 160),
                        (f"{brand} {model}", 120),
                        (f"{brand} {pick(anywhere)}", 45),
                        (f"{brand} {pick(troubles)}", 30),
                        (f"{brand} {model} {product}", 25),
                        (f"{brand} {product} {pick(anywhere)}", 12),
                        (f"{brand} {product} {pick(troubles)}", 8),
                        (f"{brand} {model} {pick(troubles + anywhere)}", 6),
                        (f"{brand} {pick(kinds)} {sells[0]}", 14),
                        (f"{pick(BEFORE)} {brand} {product}", 7),
                        (f"{brand} vs {other}", 22),
                        (rng.choice(split("{} alternatives, is {} worth it, where to buy {}")).format(brand), 15),
                    ],
                    [9, 5, 12, 10, 5, 13, 12, 14, 7, 5, 4, 3],
                )[0]
                log[query] += tail(typical * size)
        for _ in range(700):
            product = pick(products)
            query, typical = rng.choice(
                [
                    (product, 700),
                    (f"{pick(kinds)} {products[0]}", 50),
                    (f"{pick(BEFORE)} {product}", 60),
                    (f"{product} {pick(AFTER)}", 35),
                    (f"{product} {pick(needs)}", 14),
                    (f"{pick(BEFORE)} {pick(kinds)} {products[0]}", 8),
                    (pick(WASTE).format(product), 10),
                ]
            )
            log[query] += tail(typical)
    for group in AD_GROUPS:
        for term, typical, _ in shopper_terms(group):
            if typical > 3:
                log[term] += tail(typical / 2)
    return log


def write(name: str, rows: Iterable[Iterable[object]]) -> None:
    with (HERE / name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def report(name: str, title: str, header: str, rows: list[list], footers: dict[str, float]) -> None:
    def cells(row: list) -> list[object]:
        *text, impressions, clicks, cost, sales, value = row
        return [*text, f"{impressions:,.0f}", f"{clicks:,.0f}", "USD", f"{cost:.2f}", f"{sales:.2f}", f"{value:.2f}"]

    columns = split(f"{header}, Impr., Clicks, Currency code, Cost, Conversions, Conv. value")
    blanks = [""] * (len(rows[0]) - 6)
    sums = [[label, *blanks, *(round(total * share, 2) for total in totals(rows))] for label, share in footers.items()]
    write(name, [[title], [DATES], columns, *map(cells, rows + sums)])


def main() -> None:
    searches, keywords = account()
    header = "Search term, Match type, Added/Excluded, Campaign, Ad group, Keyword"
    footers = {"Total: Search terms": 1, "Total: Other search terms": 0.25, "Total: Account": 1.25}
    report("search_terms.csv", "Search terms report", header, searches, footers)
    header = "Keyword status, Keyword, Match type, Campaign, Ad group, Max. CPC"
    report("keywords.csv", "Search keyword report", header, keywords, {"Total: Keywords": 1})
    negatives = [
        [text, "Keyword", campaign, group or " --", "Ad group" if group else "Campaign", f"{match_type(text)} Match"]
        for campaign, group, text in NEGATIVES
    ]
    columns = split("Negative keyword, Keyword or list, Campaign, Ad group, Level, Match type")
    write("negatives.csv", [["Negative keyword report"], ["All Time"], columns, *negatives])
    write("queries.csv", [("query", "count"), *query_log().most_common()])


if __name__ == "__main__":
    main()
