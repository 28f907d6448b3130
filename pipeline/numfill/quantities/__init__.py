"""Find, convert, derive and compare quantities, for filling, checking and QNLI. It knows no model.

`reader.py` finds each `Quantity`, `derivations.py` works out others from them, and `comparison.py`
says whether one is true of another.
"""

from numfill.quantities.quantity import Form, Quantity
from numfill.quantities.reader import quantities_in

__all__ = ["Form", "Quantity", "quantities_in"]
