"""Masking one text."""

import re

from service_kit.masking.named import candidates
from service_kit.masking.numbers import Hide, mask_numbers

_API_KEY = re.compile(r"\b(?:sk[-_]|spr_|gh[pousr]_|xox[abp]-|AKIA)[\w-]{16,}")


def placeholder(kind: str, _secret: str) -> str:
    return f"[{kind}]"


def mask(text: str, hide: Hide = placeholder) -> str:
    if "_" in text or "-" in text or "AKIA" in text:
        text = _API_KEY.sub(lambda key: hide("API_KEY", key[0]), text)
    text = mask_numbers(text, hide)
    for secret in candidates(text):
        text = secret.mask_beside_name(text, hide)
    return text
