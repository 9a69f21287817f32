"""The one list of the papers. The report, the scorecard, the API page and the test of the layers all read it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Paper:
    """A paper, and where the project keeps it."""

    name: str  # its module in `datasets`, `plots` and `claims`
    title: str  # what the report calls it
    digit: str  # the first of its notebooks' numbers
    package: str  # which holds its method
    citation: str  # its label in docs/references.md
    figures: int  # in its main text; each needs a claim that cites it
    tables: int
    files: tuple[str, ...] = ()  # the file parameters that only its notebooks take

    @property
    def items(self) -> list[str]:
        """The figures and tables of its main text."""
        return [f"Figure {i + 1}" for i in range(self.figures)] + [f"Table {i + 1}" for i in range(self.tables)]


_ICELL_FILES = ("layers", "cancer_genes", "control_genes", "viability")
_NETICS_FILES = (
    *("network", "aberrations", "copy_number", "differential", "panel", "background"),
    *("protein", "protein_normals", "mirna", "mirna_normals", "mirna_targets", "methylation", "methylation_normals"),
)
_ATTRACTOR_FILES = ("signatures", "validation", "validation_clinical")

PAPERS = (
    Paper("icell", "iCell", "1", "fusion", "Malod-Dognin et al. 2019", 4, 2, _ICELL_FILES),
    Paper("netics", "NetICS", "2", "diffusion", "Dimitrakopoulos et al. 2018", 3, 0, _NETICS_FILES),
    Paper("cliques", "Clique modules", "3", "cliques", "Tanvir et al. 2019", 4, 7),
    Paper("attractors", "Attractor metagenes", "4", "attractors", "Cheng et al. 2013", 5, 6, _ATTRACTOR_FILES),
)


def paper_of(notebook: str) -> Paper | None:
    """The paper that a notebook belongs to, if it belongs to one."""
    return next((paper for paper in PAPERS if notebook[:2].isdecimal() and notebook[0] == paper.digit), None)
