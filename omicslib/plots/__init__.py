"""Figures. Each function draws on an Axes, a new one by default, and returns it."""

from omicslib.plots.attractors import *
from omicslib.plots.cliques import *
from omicslib.plots.common import *
from omicslib.plots.course import *
from omicslib.plots.icell import *
from omicslib.plots.netics import *
