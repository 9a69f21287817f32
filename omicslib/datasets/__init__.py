"""Named public and example data, and a notebook's choice between them and a user's files."""

from omicslib.datasets.attractors import *
from omicslib.datasets.cliques import *
from omicslib.datasets.cohorts import *
from omicslib.datasets.comparison import *
from omicslib.datasets.icell import *
from omicslib.datasets.inputs import *
from omicslib.datasets.netics import *
from omicslib.datasets.sources import *
