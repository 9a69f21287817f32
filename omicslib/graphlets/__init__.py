"""Graphlet orbits, the distances built on them, and random network models."""

from omicslib.graphlets.models import *
from omicslib.graphlets.orbits import *
