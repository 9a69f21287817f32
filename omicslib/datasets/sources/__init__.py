"""One loader for each public source, and no analysis."""

from omicslib.datasets.sources.annotations import *
from omicslib.datasets.sources.atlas import *
from omicslib.datasets.sources.breast import *
from omicslib.datasets.sources.downloads import *
from omicslib.datasets.sources.example import *
from omicslib.datasets.sources.networks import *
from omicslib.datasets.sources.tcga import *
