"""What the user can choose about negatives."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from numbers import Integral, Real

from cobid.core.errors import CobidError, require_choice, require_range
from cobid.text import normalise

REPORTS = ("waste", "conflicts", "overlap", "asins")


@dataclass(frozen=True)
class NegativeSettings:
    report: str = "waste"
    """`waste`: negatives to add. `conflicts`: existing negatives that block live keywords. `overlap`: queries that
    the ad groups of a campaign compete for. `asins`: Amazon products to target or to block."""
    target_cpa: float | None = None
    """What a conversion may cost. With neither target, the account's own cost per conversion."""
    target_roas: float | None = None
    """Conversion value per unit of cost: 4 is 400%."""
    brand: str | Sequence[str] = ()
    """Terms that no negative may block, alone or inside a search term."""
    watch: int = 36
    """How many `watch` rows each account gets."""

    def __post_init__(self) -> None:
        require_choice("report", self.report, REPORTS)
        for name in ("target_cpa", "target_roas", "watch"):
            value = getattr(self, name)
            if not isinstance(value, Integral if name == "watch" else Real | None):
                raise CobidError(f"{name} must be a {'whole ' * (name == 'watch')}number, not {value!r}.")
        if not isinstance(self.brand, Collection) or not all(isinstance(text, str) for text in self.brand):
            raise CobidError(f"brand must be a text or a list of texts, not {self.brand!r}.")
        require_range("--watch", self.watch, 0, 1_000)
        if self.target_cpa is not None and self.target_roas is not None:
            raise CobidError("Give --target-cpa or --target-roas, not both.")
        if self.target_cpa is not None:
            require_range("--target-cpa", self.target_cpa, 0.01, 10**9)
        if self.target_roas is not None and not 0 < self.target_roas < 100:
            raise CobidError(f"--target-roas is a ratio above 0 and below 100, not {self.target_roas:g}: 400% is 4.")

    @property
    def brands(self) -> list[str]:
        """Each brand term. `acme, acme solar` is two: a comma is in no keyword."""
        given = [self.brand] if isinstance(self.brand, str) else self.brand
        return sorted({normalise(part) for text in given for part in text.split(",")} - {""})
