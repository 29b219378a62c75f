"""A brand's rivals and their keyphrases, from a query log."""

from cobid.competitors.market import Market
from cobid.competitors.settings import CompetitorSettings

__all__ = ["CompetitorSettings", "Market"]
