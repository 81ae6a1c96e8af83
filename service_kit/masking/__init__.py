"""Card numbers and like secrets become typed placeholders before a model or a table sees them."""

from service_kit.masking.text import mask, placeholder
from service_kit.masking.transcript import mask_transcript

__all__ = ["mask", "mask_transcript", "placeholder"]
