"""Clique modules in co-expression networks (Tanvir et al. 2019), and tests of what they are worth."""

from omicslib.cliques.coexpression import *
from omicslib.cliques.modules import *
from omicslib.cliques.screening import *
from omicslib.cliques.validation import *
