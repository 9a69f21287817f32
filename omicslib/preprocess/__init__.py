"""From tables as they were read to a cohort, by pure functions that return what they changed."""

from omicslib.preprocess.annotations import *
from omicslib.preprocess.cohort import *
from omicslib.preprocess.events import *
from omicslib.preprocess.matrix import *
from omicslib.preprocess.quality import *
from omicslib.preprocess.samples import *
from omicslib.preprocess.scale import *
