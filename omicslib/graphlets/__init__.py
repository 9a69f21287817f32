"""Graphlet orbits, the distances built on them, and random network models."""

from omicslib.graphlets.distances import *
from omicslib.graphlets.models import *
from omicslib.graphlets.orbits import *
