"""Survival, enrichment and multiple testing."""

from omicslib.stats.artefacts import *
from omicslib.stats.calls import *
from omicslib.stats.enrichment_tests import *
from omicslib.stats.hazards import *
from omicslib.stats.survival import *
