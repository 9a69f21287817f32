"""Each paper's closing calls. A notebook hands its results to one: `report.finish(claims.icell.topology, ...)`."""

from omicslib.base import submodules

__getattr__, __dir__ = submodules(__name__)
