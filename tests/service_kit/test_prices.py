import genai_prices
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from service_kit.models.backends import CLAUDE_MODELS
from service_kit.models.prices import priced
from sparring.v1.usage_pb2 import Usage

URL = "https://api.anthropic.com"
counts = st.integers(0, 150_000)


@given(st.sampled_from(CLAUDE_MODELS), counts, counts, counts, counts)
@example("claude-haiku-5-5", 100_000, 0, 0, 7)
@example("claude-haiku-5-5", 100_000, 1, 0, 7)
def test_a_cost_is_what_the_price_library_gives_for_the_whole_call(
    model, fresh, read, written, output
):
    cached = {"cache_read_tokens": read, "cache_write_tokens": written, "output_tokens": output}
    whole = genai_prices.Usage(input_tokens=fresh + read + written, **cached)
    dollars = genai_prices.calc_price(whole, model, provider_api_url=URL).total_price
    assert priced(Usage(input_tokens=fresh, **cached), model, URL).cost_cents == pytest.approx(
        float(dollars) * 100
    )
