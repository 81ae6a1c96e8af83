"""What a call cost, from the price table that ships with genai-prices."""

import time
from decimal import Decimal
from functools import lru_cache

import genai_prices

from sparring.v1.usage_pb2 import Usage

# Prices step up with the size of the prompt, past a round number of tokens, and some by the hour.
_SIZE_STEP = 1000
_TIME_STEP_SECONDS = 900


def priced(usage: Usage, model: str, api_url: str) -> Usage:
    """Fill in the cost, or mark it as unknown."""
    cached = (usage.cache_read_tokens, usage.cache_write_tokens)
    size = -(-(usage.input_tokens + sum(cached)) // _SIZE_STEP) * _SIZE_STEP
    rates = _cents_per_token(model, api_url, size or _SIZE_STEP, time.time() // _TIME_STEP_SECONDS)
    if rates is None:
        usage.unpriced = True
    else:
        counts = (usage.input_tokens, *cached, usage.output_tokens)
        usage.cost_cents = sum(count * rate for count, rate in zip(counts, rates, strict=True))
    return usage


def has_price(model: str, api_url: str) -> bool:
    return not priced(Usage(), model, api_url).unpriced


@lru_cache(maxsize=4096)
def _cents_per_token(model: str, api_url: str, size: int, _when: float) -> tuple[float, ...] | None:
    """For fresh input, cache reads, cache writes and output. Pricing each call whole is slow."""

    def cents(**part: int) -> Decimal:
        # genai-prices counts cached input as part of the input.
        tokens = genai_prices.Usage(input_tokens=size, **part)
        return 100 * genai_prices.calc_price(tokens, model, provider_api_url=api_url).total_price

    try:
        fresh = cents()
    except LookupError:
        return None
    cached = (cents(cache_read_tokens=size), cents(cache_write_tokens=size))
    return tuple(
        float(total / size) for total in (fresh, *cached, cents(output_tokens=size) - fresh)
    )
