"""Fit the weights of `cobid competitors`, and measure them on markets that the fit did not see.

    python benchmarks/rivals_fit.py LABELS.json... --log NAME=FILE... [--unseen LABELS.json...] [options]

rivals_measure.py describes the labels. Needs scikit-learn.
"""

import argparse
import json
import tempfile
import warnings
import zlib
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from rivals_measure import Question, add_inputs, hits, keys_of, questions, read_inputs, read_markets, report, score
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from cobid.competitors import Market, graph, weights
from cobid.competitors.features import WordFeatures, name_features
from cobid.competitors.ranker import RivalRanker
from cobid.competitors.seeds import find_seed
from cobid.core.progress import Silent, listening
from cobid.options.competitors import CompetitorOptions

FOLDS = 4
STORED, SCRATCH = weights.FILE, tempfile.TemporaryDirectory()
FIXED = {"versus": 1.0}  # "x vs y" is too rare in the labelled logs to fit a weight for
GROUPS = {
    "brand likeness": ["brand", "brand odds", "brand gap"],
    "shared words": ["words", "followers"],
    "shared slots": ["slots", "slot count"],
    "embeddings": ["context", "following", "market"],
    "general vectors of names": [
        "meaning",
        "close meaning",
        "famous meaning",
        "both famous",
        "both known",
        "seed's rank",
    ],
    "general vectors of associates": ["trade", "close trade"],
    "volume": ["volume gap", "queries", "evidence"],
    "not searched together": ["together", "own model"],
    "x vs y": ["versus"],
    "behaviour and form": ["behaviour", "same head"],
    "crowding": ["like all", "like its nearest"],
    "agreement": ["agreement"],
    "lead": ["lead"],
}


class Labelled:
    """A log, with the features and the label of each name. Names whose keys are `hidden` are not learnt from."""

    def __init__(self, mined, brands, hidden):
        self.market, queries, keys = mined, mined.names.queries.sizes(), mined.names.table["key"]
        self.features = name_features(mined.log, WordFeatures.fit(mined.log), mined.names.words, queries, mined.uses)
        self.is_brand = keys.is_in(list(brands)).to_numpy()
        self.fold = np.array([fold_of(key) for key in keys])
        # Rare names are many, and the likeliest to be brands that nobody listed.
        self.sample = self.is_brand | (np.random.default_rng(0).random(len(queries)) < np.maximum(queries / 25, 0.15))
        self.sample &= ~keys.is_in(list(hidden)).to_numpy()


@dataclass
class Case(Question):
    """A question, with its seed's shortlist."""

    mined: Market
    ranker: RivalRanker
    queries: int
    signals: dict
    between: dict
    rival: np.ndarray


def fold_of(text):
    return zlib.crc32(text.encode()) % FOLDS


def fit_network(features, y, weight, units, **settings):
    """Five small networks, averaged into one."""
    x = np.column_stack(list(features.values())).astype(np.float32)
    centre, spread = x.mean(axis=0), x.std(axis=0) + 0.05
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopping early is meant
        nets = [
            MLPClassifier((units,), random_state=i, **settings).fit((x - centre) / spread, y, weight) for i in range(5)
        ]
    first = np.hstack([net.coefs_[0] for net in nets]).astype(float) / spread[:, None]
    bias = np.concatenate([net.intercepts_[0] for net in nets]) - centre @ first
    output = np.concatenate([net.coefs_[1][:, 0] for net in nets]).astype(float) / len(nets)
    output_bias = float(sum(net.intercepts_[1][0] for net in nets)) / len(nets)
    named = dict(zip(features, (first.round(4) + 0.0).tolist(), strict=True))
    return weights.Network(named, bias.round(4).tolist(), output.round(4).tolist(), round(output_bias, 4))


def stacked(tables):
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def fit_brands(logs, without=None):
    """Weights that can only tell brands from other names, until `fit_rivals` gives the rest."""
    rows = np.concatenate([log.sample & (log.fold != without) for log in logs])
    features = {name: values[rows] for name, values in stacked([log.features for log in logs]).items()}
    y = np.concatenate([log.is_brand for log in logs])[rows]
    # A mistake about a common name is seen by more users.
    weight = np.clip(np.concatenate([log.market.names.queries.sizes() for log in logs])[rows] / 10, 1, 25) ** 0.5
    weight[y] **= 1.5
    net = fit_network(features, y, weight, 20, alpha=0.2, max_iter=25, batch_size=256, learning_rate_init=0.003)
    return weights.Weights(net, {}, weights.Network({}, [], [], 0))


def use(fitted):
    """Have the package answer with these weights, and leave its own file alone."""
    weights.FILE = Path(SCRATCH.name, "weights.json")
    write(fitted, weights.FILE)
    weights.stored.cache_clear()


def write(fitted, path):
    path.write_text(json.dumps(asdict(fitted), separators=(",", ":")).replace("],", "],\n") + "\n")


def cases_of(name, log, brand, markets):
    mined = log.market
    ranker = RivalRanker.fit(mined.log, mined.names, mined.uses, brand)
    for question in questions(name, mined, markets):
        seed = find_seed(mined.log, mined.names, question.seed)
        side = ranker.seed_side(mined.log, seed)
        rows = ranker.candidates(mined.names, seed, ranker.similarity(side))
        signals, between = ranker.signals(mined.log, mined.names, seed, side, rows)
        rival = mined.names.table["key"].gather(rows).is_in(question.keys).to_numpy()
        yield Case(*vars(question).values(), mined, ranker, len(seed.queries), signals, between, rival)


def fit_rivals(cases, without=()):
    """`Weights.first` learns only to order each seed's candidates. `.rival` then learns each one's chance."""
    fixed = FIXED | dict.fromkeys(without, 0.0)
    y, sizes = np.concatenate([case.rival for case in cases]), [len(case.rival) for case in cases]
    signals = stacked([case.signals for case in cases])
    free = {name: values for name, values in signals.items() if name not in fixed}
    found = softmax_regression(np.column_stack(list(free.values())).astype(float), y, sizes)
    first = {name: weight for name, weight in fixed.items() if name in signals}
    first |= dict(zip(free, found.round(4).tolist(), strict=True))
    signals = stacked(
        [graph.with_evidence(graph.with_neighbours(case.signals, case.between, first), case.queries) for case in cases]
    )
    free = {name: values for name, values in signals.items() if name not in fixed}
    net = fit_network(free, y, None, 16, alpha=0.2, max_iter=10, batch_size=512, learning_rate_init=0.005)
    # One more unit passes on the fixed signals, which are never negative.
    named = {name: [*row, 0.0] for name, row in net.weights.items()}
    named |= {name: [0.0] * len(net.biases) + [weight] for name, weight in fixed.items()}
    rival = weights.Network(named, [*net.biases, 0.0], [*net.output_weights, 1.0], net.output_bias)
    return {"first": first, "rival": rival}


def softmax_regression(x, y, sizes, penalty=30):
    """The weights under which a softmax over each run of `sizes` rows best picks those in `y`, by Newton's method."""
    spread, starts = x.std(axis=0) + 0.02, np.cumsum([0, *sizes[:-1]])
    x, run = (x - x.mean(axis=0)) / spread, np.repeat(np.arange(len(sizes)), sizes)
    picks, found = np.bincount(run, y), np.zeros(x.shape[1])
    for step in 0.5, 0.5, 1, 1, 1, 1, 1:
        chance = np.exp(x @ found)
        chance /= np.bincount(run, chance)[run]
        mean, expected = np.add.reduceat(x * chance[:, None], starts), chance * picks[run]
        curvature = x.T * expected @ x - mean.T * picks @ mean + penalty * np.eye(len(found))
        found += step * np.linalg.solve(curvature, x.T @ (y - expected) - penalty * found)
    return found / spread


def answer(case, method):
    """What `cobid competitors` answers, with the weights in `use` and the case's own brand likeness."""
    vars(case.mined)["ranker"] = case.ranker
    with listening(Silent()):
        return case.mined.competitors([case.seed], CompetitorOptions(method=method))


def scores(cases, found):
    return [score(case, rows["competitor"]) for case, rows in zip(cases, found, strict=True)]


def left_out(cases, net, without=()):
    """Each case's answer, with weights fitted on the markets of the other folds."""
    folds, found = [fold_of(case.market) for case in cases], {}
    for fold in set(folds):
        others = [case for case, own in zip(cases, folds, strict=True) if own != fold]
        use(replace(net, **fit_rivals(others, without)))
        found |= {at: answer(case, "best") for at, case in enumerate(cases) if folds[at] == fold}
    return [found[at] for at in range(len(cases))]


def cross_fitted(logs, markets):
    """The cases, with each name scored by a network that never saw its label, as a user's names will be."""
    nets, cases = [fit_brands(list(logs.values()), fold) for fold in range(FOLDS)], []
    use(nets[0])  # for the few seeds that are no stored name
    for name, log in logs.items():
        cases += cases_of(name, log, np.choose(log.fold, [net.brand(log.features) for net in nets]), markets)
    print(f"{len(cases)} seeds in {len({(case.log, case.market) for case in cases})} markets")
    return cases, nets[0]


def report_left_out(cases, net):
    found = left_out(cases, net)
    report("its market left out", cases, scores(cases, found))
    for relation in ("rival", "guess"):
        names = [rows.filter(relation=relation)["competitor"] for rows in found]
        shown = sum(map(len, names))
        print(f"  rows called {relation}: {shown}, of which {sum(map(hits, cases, names)) / shown:.2f} are listed")


def report_transfer(logs, cases, asked):
    """Each log's `asked` markets, with all weights fitted on the other logs' `cases`."""
    unseen, found = [], []
    for name, log in logs.items():
        net = fit_brands([other for other in logs.values() if other is not log])
        use(replace(net, **fit_rivals([case for case in cases if case.log != name])))
        for case in cases_of(name, log, net.brand(log.features), asked):
            unseen.append(case)
            found.append(answer(case, "best"))
    report("its log left out", unseen, scores(unseen, found))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_inputs(parser)
    parser.add_argument("--unseen", nargs="+", type=Path, default=[], help="labels that no fit may learn from")
    parser.add_argument("--methods", nargs="+", default=[], help="score these methods as shipped, on all the labels")
    parser.add_argument("--leave-out", action="store_true", help="score each market with weights from the others")
    parser.add_argument("--ablate", action="store_true", help="drop each group of signals in turn")
    parser.add_argument("--transfer", action="store_true", help="score each log with all weights from the others")
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    args = parser.parse_args()
    (markets, mined), unseen = read_inputs(args), read_markets(args.unseen)
    logs = {
        name: Labelled(log, keys_of(market for market in markets if market["log"] == name), keys_of(unseen))
        for name, log in mined.items()
    }
    if args.leave_out or args.ablate or args.transfer or args.write:
        cases, net = cross_fitted(logs, markets)
        if args.write:
            write(replace(fit_brands(list(logs.values())), **fit_rivals(cases)), STORED)
        if args.leave_out:
            report_left_out(cases, net)
        for title, without in GROUPS.items() if args.ablate else ():
            report(f"without {title}", cases, scores(cases, left_out(cases, net, without)))
        if args.transfer:
            report_transfer(logs, cases, markets + unseen)
    if args.methods:
        weights.FILE = STORED
        weights.stored.cache_clear()
        cases = [case for name, log in logs.items() for case in cases_of(name, log, None, markets + unseen)]
        for method in args.methods:
            report(f"{method}, as shipped", cases, scores(cases, [answer(case, method) for case in cases]))


if __name__ == "__main__":
    main()
