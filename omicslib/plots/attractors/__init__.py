"""The figures of the attractor notebooks."""

from omicslib.plots.attractors.amplicons import *
from omicslib.plots.attractors.hazards import *
from omicslib.plots.attractors.metagenes import *
