"""What a search's next click is likely to cost and bring, and so which searches are winners and which are waste."""

from cobid.terms.forecast.keywords import keyword_forecasts
from cobid.terms.forecast.table import all_forecasts, explained, forecast_at, forecasts, pooled, reason

__all__ = ["all_forecasts", "explained", "forecast_at", "forecasts", "keyword_forecasts", "pooled", "reason"]
