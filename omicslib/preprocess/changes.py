"""How a reader or a step says what it did."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Change(NamedTuple):
    """A sentence for the table of inputs. A `caution` is one that the user should read before the results.

    `guess` has the settings that would make the same choice. A name that begins with `#` is a choice that follows from
    another, so that `cohort.yaml` shows it without fixing it.
    """

    text: str
    caution: bool = False
    guess: Mapping[str, Any] | None = None
