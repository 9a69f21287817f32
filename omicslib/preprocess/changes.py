"""How a reader or a step says what it did."""

from typing import NamedTuple

from omicslib.settings import Settings


class Change(NamedTuple):
    """A sentence for the table of inputs, or none if there is only a guess to record."""

    text: str
    caution: bool = False  # whether the user should read it before the results
    guess: Settings | None = None  # the settings that choose the same. `#name` follows from another, and is not fixed


def tally(*counts: tuple[int, str]) -> str:
    """The end of a sentence: "; 3 genes left out", for each count that is not zero."""
    return "".join(f"; {count:,} {what}" for count, what in counts if count)
