"""One loader for each public source, and no analysis."""

from omicslib.datasets.sources.annotations import *
from omicslib.datasets.sources.atlas import *
from omicslib.datasets.sources.breast_arrays import *
from omicslib.datasets.sources.cancermine import *
from omicslib.datasets.sources.downloads import *
from omicslib.datasets.sources.gistic import *
from omicslib.datasets.sources.metabric import *
from omicslib.datasets.sources.methylmix import *
from omicslib.datasets.sources.mirtarbase import *
from omicslib.datasets.sources.mutation_rates import *
from omicslib.datasets.sources.renamed import *
from omicslib.datasets.sources.screens import *
from omicslib.datasets.sources.signalling import *
from omicslib.datasets.sources.signatures import *
from omicslib.datasets.sources.tcga import *
from omicslib.datasets.sources.tcga_layers import *
from omicslib.datasets.sources.tcga_mutations import *
from omicslib.datasets.sources.yeast import *
