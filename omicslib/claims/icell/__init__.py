"""How the iCell paper's claims, and the truth planted in its example data, are measured."""

from omicslib.claims.icell.factorisation import *
from omicslib.claims.icell.groups import *
from omicslib.claims.icell.rewiring import *
from omicslib.claims.icell.wiring import *
