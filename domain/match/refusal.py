"""Games written against 0.1.0 import `Refusal` from here. Its home is below both this package and `cardsets`."""

from domain.refusal import Refusal

__all__ = ["Refusal"]
