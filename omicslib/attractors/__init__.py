"""Attractor metagenes (Cheng, Ou Yang and Anastassiou 2013): sets of genes that a simple iteration settles on."""

from omicslib.attractors.exhaustive import Scan, scan
from omicslib.attractors.information import mutual_information
from omicslib.attractors.iteration import Attractor, find, trajectory
from omicslib.attractors.localised import Amplicons, against_copy_number, amplicons, locus_copy_number
from omicslib.attractors.matching import Matches, chance_of_sharing, consensus, likeness, match, overlaps, score
from omicslib.attractors.meaning import against_annotations, best_sets
from omicslib.attractors.prognosis import (
    adjusted_hazards,
    fold_changes,
    followed_for,
    main_model,
    prognostic_value,
    split_at_mean,
    top_weights,
    validated,
)
from omicslib.attractors.rivals import FACTORISATIONS, RIVALS, compare_methods, rival_signatures
from omicslib.attractors.shortlist import Programmes, programmes
from omicslib.stats.signatures import coverage, signature_levels

__all__ = [
    "FACTORISATIONS",
    "RIVALS",
    "Amplicons",
    "Attractor",
    "Matches",
    "Programmes",
    "Scan",
    "adjusted_hazards",
    "against_annotations",
    "against_copy_number",
    "amplicons",
    "best_sets",
    "chance_of_sharing",
    "compare_methods",
    "consensus",
    "coverage",
    "find",
    "fold_changes",
    "followed_for",
    "likeness",
    "locus_copy_number",
    "main_model",
    "match",
    "mutual_information",
    "overlaps",
    "prognostic_value",
    "programmes",
    "rival_signatures",
    "scan",
    "score",
    "signature_levels",
    "split_at_mean",
    "top_weights",
    "trajectory",
    "validated",
]
