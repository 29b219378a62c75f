"""Train the cross-encoder by which `cobid plan` judges whether a phrase fits a business, and write its file.

    python benchmarks/plan_fit/train.py LABELS.txt... [--epochs 2] [--rate 8e-4] [--start FILE] [--output FILE]

trades.py describes the labels, and measure.py scores the result. `--start` goes on from a trained file. Needs torch
and onnx. Two cores get through about 200 pairs a second.
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path

import torch
from network import CrossEncoder, load, write
from swaps import swapped
from torch.nn.functional import binary_cross_entropy_with_logits
from trades import read

from cobid.planning.cross_encoder import FILE, Reader

BATCH, BATCHES_IN_A_STEP, WARM_UP = 48, 2, 60


def batches(trade, others, draw):
    """Each business's passage with some of its phrases, their labels, and a few more that do not fit."""
    for letter, passage in trade.passages.items():
        rows = [
            (one, letter in fits, firm) for one, fits, firm in zip(trade.phrases, trade.fits, trade.firms, strict=True)
        ]
        draw.shuffle(rows)
        count = max(1, round(len(rows) / BATCH))
        swaps = [(phrase, False, [False] * len(phrase)) for phrase in swapped(trade, letter, draw, 3 * count)]
        for some in (rows[start::count] + swaps[start::count] for start in range(count)):
            strangers = [(other, draw.randrange(len(other.phrases))) for other in draw.sample(others, 2)]
            strange = [(other.phrases[at], False, other.firms[at]) for other, at in strangers]
            yield trade.language, varied(passage, rows, others, draw), some + strange


def varied(passage, rows, others, draw):
    """Some businesses also give a seed, and some also sell something else."""
    plain = [phrase for phrase, fits, firm in rows if fits and len(phrase) <= 3 and not any(firm)]
    if plain and draw.random() < 0.1:
        passage = (*draw.choice(plain), ";", *passage)
    more = draw.choice([*draw.choice(others).passages.values()])
    if len(passage + more) < 70 and draw.random() < 0.15:
        passage = draw.choice([passage + more, more + passage])
    return passage


def trained(trades, epochs, rate, start):
    draw, by_language = random.Random(0), defaultdict(list)
    torch.manual_seed(0)
    for trade in trades:
        by_language[trade.language].append(trade)
    work = []
    for _ in range(epochs):
        found = [
            batch
            for trade in trades
            for batch in batches(trade, [one for one in by_language[trade.language] if one is not trade], draw)
        ]
        work += draw.sample(found, len(found))
    words = defaultdict(set)
    for language, passage, rows in work:
        words[language].update(passage, *(phrase for phrase, *_ in rows))
    readers = {language: Reader(some, language) for language, some in words.items()}
    example = readers[trades[0].language].inputs(trades[0].passages["A"], trades[0].phrases)
    network, steps = CrossEncoder(example["features"].shape[1]), len(work) // BATCHES_IN_A_STEP
    if start:
        load(network, start)
    optimiser = torch.optim.AdamW(network.parameters(), rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / WARM_UP, 1 - step / steps))
    losses = []
    for number, (language, passage, rows) in enumerate(work, 1):
        phrases, fits, firms = zip(*rows, strict=True)
        odds = network(*map(torch.tensor, readers[language].inputs(passage, phrases).values()))
        labels = (torch.tensor(some).float() for some in (fits, [named for firm in firms for named in firm]))
        loss = sum(map(binary_cross_entropy_with_logits, odds, labels))
        loss.backward()
        losses.append(loss.item())
        if number % BATCHES_IN_A_STEP == 0:
            torch.nn.utils.clip_grad_norm_(network.parameters(), 4)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        if number % 500 == 0:
            print(f"{number:,} of {len(work):,} batches, loss {sum(losses[-500:]) / 500:.3f}", flush=True)
    return network, example


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("labels", nargs="+", type=Path)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--rate", type=float, default=8e-4)
    parser.add_argument("--start", type=Path)
    parser.add_argument("--output", type=Path, default=FILE)
    args = parser.parse_args()
    kept = [trade for path in args.labels for trade in read(path) if not trade.left_out]
    write(*trained(kept, args.epochs, args.rate, args.start), args.output)
