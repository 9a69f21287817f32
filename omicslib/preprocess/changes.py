"""How a reader or a step says what it changed."""

from typing import NamedTuple


class Change(NamedTuple):
    """A sentence for the table of inputs. A `caution` is one that the user should read before the results."""

    text: str
    caution: bool = False
