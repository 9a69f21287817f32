"""The figures of the iCell notebooks."""

from omicslib.plots.icell.fused_layers import *
from omicslib.plots.icell.rewiring import *
from omicslib.plots.icell.topology import *
