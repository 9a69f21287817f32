"""The inputs of the NetICS notebooks."""

from omicslib.datasets.netics.benchmark import *
from omicslib.datasets.netics.mediators import *
from omicslib.datasets.netics.multi_omics import *
from omicslib.datasets.netics.passengers import *
