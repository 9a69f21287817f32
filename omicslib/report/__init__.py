"""What a notebook hands in: figures, tables, metrics and verdicts on its paper's claims."""

from omicslib.report.claims import Criterion, Measured, central, coverage, read_claims, tally
from omicslib.report.notebook import Report

__all__ = ["Criterion", "Measured", "Report", "central", "coverage", "read_claims", "tally"]
