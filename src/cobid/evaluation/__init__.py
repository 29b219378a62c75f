"""Measuring the methods on the user's own data: by hold-out, by judges, and against known rivals."""

from cobid.evaluation.holdout import HoldoutSettings, holdout
from cobid.evaluation.judged import judged
from cobid.evaluation.result import Evaluation
from cobid.evaluation.rivals import RivalSettings, competitors
from cobid.evaluation.sheet import SheetSettings, sheet

__all__ = [
    "Evaluation",
    "HoldoutSettings",
    "RivalSettings",
    "SheetSettings",
    "competitors",
    "holdout",
    "judged",
    "sheet",
]
