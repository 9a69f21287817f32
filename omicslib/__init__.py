"""The arithmetic behind the notebooks: iCell, NetICS, clique modules and attractor metagenes."""

from typing import TYPE_CHECKING

from omicslib.base import submodules
from omicslib.base.folders import place_kernels
from omicslib.errors import InputError, InputWarning

if TYPE_CHECKING:
    from omicslib.network import Network

__all__ = ["InputError", "InputWarning", "Network"]
__getattr__, __dir__ = submodules(__name__, Network="network")

place_kernels()
