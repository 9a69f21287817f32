"""How the NetICS paper's claims, and the truth planted in its example data, are measured."""

from omicslib.claims.netics.baselines import *
from omicslib.claims.netics.layers import *
from omicslib.claims.netics.mediators import *
