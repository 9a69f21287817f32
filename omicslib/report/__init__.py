"""What a notebook hands in: figures, tables, metrics and verdicts on its paper's claims."""

from omicslib.report.claims import Criterion, Measured
from omicslib.report.notebook import Report
from omicslib.report.scorecard import central, coverage, read_claims, tally

__all__ = ["Criterion", "Measured", "Report", "central", "coverage", "read_claims", "tally"]
