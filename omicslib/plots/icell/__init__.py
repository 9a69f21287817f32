"""The figures of the iCell notebooks."""

from omicslib.plots.icell.fused_layers import *
from omicslib.plots.icell.rewired_genes import *
from omicslib.plots.icell.topology import *
from omicslib.plots.icell.two_groups import *
