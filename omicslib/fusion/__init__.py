"""iCell (Malod-Dognin et al. 2019): fusing networks by matrix tri-factorisation, and comparing the results."""

from omicslib.fusion.baselines import *
from omicslib.fusion.clusters import *
from omicslib.fusion.factorisation import *
from omicslib.fusion.layers import *
from omicslib.fusion.maps import *
from omicslib.fusion.rewired import *
from omicslib.fusion.two_groups import *
