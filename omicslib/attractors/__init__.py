"""Attractor metagenes (Cheng, Ou Yang and Anastassiou 2013): sets of genes that a simple iteration settles on."""
# ruff: noqa: F401

from omicslib.attractors.baselines import *
from omicslib.attractors.iteration import Attractor, Scan, find, mutual_information, scan, trajectory
from omicslib.attractors.localised import Amplicons, against_copy_number, amplicons, locus_copy_number
from omicslib.attractors.matching import *
from omicslib.attractors.prognosis import *
from omicslib.attractors.programme import Programmes, programmes
from omicslib.stats.signatures import coverage, signature_levels
