"""The inputs of the NetICS notebooks."""

from omicslib.datasets.netics.mediators import *
from omicslib.datasets.netics.omics import *
from omicslib.datasets.netics.passengers import *
