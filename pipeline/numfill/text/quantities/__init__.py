"""The one reader of quantities, for filling, checking and QNLI. Start at `reader.py`."""

from numfill.text.quantities.quantity import Form, Quantity
from numfill.text.quantities.reader import quantities_in

__all__ = ["Form", "Quantity", "quantities_in"]
