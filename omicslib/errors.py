"""What the library raises and warns of when its input is at fault."""

from collections import Counter
from collections.abc import Hashable, Iterable
from difflib import get_close_matches
from itertools import islice
from numbers import Integral


class InputError(ValueError):
    """Input that cannot be used. The message is one line that names the file, the place and the cause."""

    def _render_traceback_(self) -> list[str]:
        """What Jupyter shows in place of a traceback: the fault is in the input, so the library's frames are noise."""
        return [f"InputError: {self}"]


class InputWarning(UserWarning):
    """Input that was used after a change that the user should know of, such as averaging a repeated gene."""


def a_few(names: Iterable[object], count: int = 3) -> str:
    """The first few names, for a message: "A, B, C, ..."."""
    first = [str(name) for name in islice(names, count + 1)]
    return ", ".join(first[:count] + ["..."] * (len(first) > count)) or "none"


def counted(count: int, noun: str) -> str:
    """A number with its noun, for a message: "1 sample", "1,200 samples"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def require_count(name: str, value: object, least: int = 1, most: int | None = None) -> None:
    """Refuse anything but a whole number from `least` to `most`."""
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or value < least or (most is not None and value > most):  # type: ignore[operator]
        allowed = f"of at least {least}" if most is None else f"from {least} to {most:,}"
        raise InputError(f"{name} must be a whole number {allowed}, not {value!r}")


def require_unique(names: Iterable[Hashable], what: str) -> None:
    """Refuse a name that comes twice. `what` starts the message, as in "the network names these genes"."""
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{what} twice: {a_few(repeated)}")


def nearest(name: object, known: Iterable[object]) -> str:
    """The end of a message about an unknown name: the name that was probably meant, or else the choices."""
    names = {str(choice).lower(): str(choice) for choice in known}
    near = get_close_matches(str(name).lower(), names, n=1)
    return f"did you mean {names[near[0]]}?" if near else f"there are {a_few(names.values(), 30)}"
