"""The figures of the NetICS notebooks."""

from omicslib.plots.netics.layers import *
from omicslib.plots.netics.rankings import *
