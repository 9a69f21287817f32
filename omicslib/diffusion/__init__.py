"""NetICS (Dimitrakopoulos et al. 2018): two-way diffusion from aberrations and expression changes to mediators."""

from omicslib.diffusion._cohort import *
from omicslib.diffusion.baselines import *
from omicslib.diffusion.drivers import *
from omicslib.diffusion.heat import *
from omicslib.diffusion.mediators import *
from omicslib.diffusion.passengers import *
