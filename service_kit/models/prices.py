"""What a call cost, from the price table that ships with genai-prices."""

from functools import lru_cache

import genai_prices

from sparring.v1.usage_pb2 import Usage


def priced(usage: Usage, model: str, api_url: str) -> Usage:
    """Fill in the cost, or mark it as unknown."""
    tokens = genai_prices.Usage(
        # genai-prices counts cached input as part of the input.
        input_tokens=usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens,
        cache_read_tokens=usage.cache_read_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        output_tokens=usage.output_tokens,
    )
    try:
        price = genai_prices.calc_price(tokens, model, provider_api_url=api_url)
        usage.cost_cents = float(price.total_price * 100)
    except LookupError:
        usage.unpriced = True
    return usage


@lru_cache(maxsize=256)
def has_price(model: str, api_url: str) -> bool:
    return not priced(Usage(), model, api_url).unpriced
