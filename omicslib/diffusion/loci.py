"""Copy number: a run of neighbouring genes with one call is one event, and a peak of such runs is one locus."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import ndimage

from omicslib import genome
from omicslib.diffusion._cohort import checked_calls
from omicslib.diffusion.passengers import upper_tail
from omicslib.errors import InputError

GENOME = 5000  # genes; a table with fewer is a panel
SHORT = 10  # genes; one long gene with the RNA genes inside it, or the unmeasured end of an arm
NARROW = 100  # genes
LEAST_PILE = 0.1  # tumours; what chance is taken to give even in a quiet genome
GIANT = 500_000  # bases
SURROUNDINGS = 201  # genes
DISPERSION = 0.1  # of the rate of breaks from place to place
MOST_TESTS = 2000  # about as many independent places as a genome has
SUGGESTIVE = 0.25  # the greatest q of a locus, as in GISTIC
ROLES = {"oncogene": "an oncogene", "suppressor": "a suppressor"}


def loci(calls: pd.DataFrame, degree: pd.Series, literature: Any, mutated: pd.Index) -> pd.DataFrame:
    """Test GISTIC's calls for loci. Only the gene that a locus is named after has its `p` and `q`.

    `group` is that gene, `peers` are the genes that the calls cannot tell from it, and `detail` says why it was chosen.
    """
    calls = in_genome_order(checked_calls(calls[~calls.index.duplicated()]))
    genes, values, arm = calls.index, calls.to_numpy(dtype=np.int8).T, arms(calls.index)
    sides, fragile = [], in_giants(genes)
    for kind, role, sign in (("amplification", "oncogene", 1), ("deletion", "suppressor", -1)):
        runs = Runs(sign * values >= (2 if (np.abs(values) == 2).any() else 1))
        focal = _focal(runs, fragile, arm, sign)
        pile = runs.pile(focal)
        side = pd.DataFrame({"p": 1.0, "q": 1.0, "kind": kind, "observed": pile, "expected": pile.mean()}, genes)
        side = side.assign(group=pd.Series("", genes, object), detail="", peers="", assayed=1.0)
        clues = _clues(genes, degree, literature, role, mutated)
        notable = clues.eval("mutated or papers >= 5 or degree >= 100").to_numpy()
        for p, q, expected, near, z in _peaks(runs, focal, arm, notable):
            near &= (side["p"] == 1).to_numpy()  # an earlier locus keeps its own gene
            # A giant gene is cited as a suppressor for being fragile, and a peak that lies in one is a fragile site.
            tied = clues.assign(z=z)[near & (z <= 2) & ~(fragile & (sign < 0))]
            if len(tied):
                gene, why = _likeliest(tied, role)
                peers = ", ".join(map(str, genes[near & (z <= 2) & (genes != gene)]))
                side.loc[near, "group"] = gene
                side.loc[gene, ["p", "q", "expected", "detail", "peers"]] = p, q, expected, why * bool(peers), peers
        sides.append(side)
    table = pd.concat(sides)
    table = table.iloc[np.lexsort((-table["observed"], table["group"] == "", table["p"]))]  # the more telling side
    return table[~table.index.duplicated()].eval("q_unweighted = q")


class Runs:
    """The runs of True in tumours x genes. The genome is a circle, so that a rotated one has the same runs."""

    def __init__(self, called: np.ndarray) -> None:
        self.genes = called.shape[1]
        starts = [np.flatnonzero(row & ~np.roll(row, 1)) for row in called]
        ends = [np.flatnonzero(~row & np.roll(row, 1)) for row in called]
        ends = [np.roll(end, -1) if row[-1] else end for row, end in zip(called, ends, strict=True)]
        self.start = np.concatenate(starts)
        self.length = (np.concatenate(ends) - self.start) % self.genes

    def pile(self, amounts: np.ndarray) -> np.ndarray:
        """For each gene, the sum of the runs' amounts over the runs that cover it."""
        up, down = (np.bincount(place, amounts, 2 * self.genes) for place in (self.start, self.start + self.length))
        return (up - down).cumsum().reshape(2, -1).sum(axis=0).round(9)

    def along(self, amounts: np.ndarray) -> np.ndarray:
        """For each run, the sum of the genes' amounts over the genes that it covers."""
        passed = np.r_[0, np.tile(amounts, 2).cumsum()]
        return passed[self.start + self.length] - passed[self.start]


def _focal(runs: Runs, fragile: np.ndarray, arm: pd.Series | None, sign: int) -> np.ndarray:
    """The runs that can point to a gene."""
    short = runs.length <= SHORT
    if arm is None:
        return short | (runs.length <= runs.genes / 10)
    # Over half of an arm is broad, however few genes the arm has and however many copies there are.
    focal = short | (runs.along(1 / arm.map(arm.value_counts()).to_numpy()) <= 0.5)
    if runs.genes < GENOME:  # on a panel, one gene is a whole run, and the ends of the arms are not seen
        return focal
    # Giant genes hold the fragile sites, and the ends of arms are poorly measured. Both recur with no selection.
    at_end = runs.along(((arm != arm.shift(SHORT)) | (arm != arm.shift(-SHORT))).to_numpy()) > 0
    focal &= ~(short & ((runs.along(fragile) > 0) | at_end))
    # One break loses all that lies beyond it, so deletions that reach an arm's end pile up there.
    return focal & ~at_end if sign < 0 else focal


def _peaks(runs: Runs, focal: np.ndarray, arm: pd.Series | None, notable: np.ndarray) -> list[tuple[Any, ...]]:
    """Each peak's p, q and expected pile; the genes that belong to it; and by what z each falls short of its top."""
    left, place, found = focal.copy(), np.arange(runs.genes), []
    scales = [focal & (runs.length <= longest) for longest in (runs.genes, NARROW)]
    tests, unstable = 2 * np.clip(focal.sum(), 1, MOST_TESTS), np.zeros(runs.genes, dtype=bool)  # gains, and losses
    while left.any():
        # Narrow runs are tested apart too, since the wide ones make most of the pile that chance gives.
        piles = np.array([runs.pile(left & scale) for scale in scales])
        # An amplicon shatters its arm, so a second peak there must also stand out from the fragments around it.
        own = [runs.pile(left * scale * np.minimum(runs.length / SURROUNDINGS, 1)) for scale in scales]
        around = 2 * unstable * (ndimage.uniform_filter1d(piles, SURROUNDINGS, mode="wrap") - own).clip(0)
        expected = np.maximum(piles.mean(axis=1, keepdims=True), LEAST_PILE) + around
        p = upper_tail(piles, expected, DISPERSION)
        scale, peak = np.unravel_index(p.argmin(), p.shape)
        if (q := tests * p[scale, peak]) > SUGGESTIVE:
            break
        over = left & ((peak - runs.start) % runs.genes < runs.length)
        left &= ~over
        if runs.pile(focal)[peak] >= 2 * over.sum():  # most of its runs went with an earlier peak, whose flank it is
            continue
        # Tumours break where they will, but a germline variant or a misplaced row has the same two ends in all. So
        # has any break within one gene, which is why a gene that is `notable` on other grounds is spared.
        ends = pd.Series(runs.start * runs.genes + runs.length)[over & (runs.length <= 3 * SHORT)].value_counts()
        plain = not notable[runs.pile(over) == over.sum()].any()
        if arm is not None and runs.genes >= GENOME and plain and ends.max() >= 0.6 * over.sum():
            continue
        # How far each gene falls short of the peak, against the noise of the runs that cover one and not the other.
        mass = (runs.length + SHORT) ** -0.5  # a narrow run says more of where the target is
        lead, noise = runs.pile((left | over) * mass), runs.pile((left * 1 - over) * mass**2) + np.sum(over * mass**2)
        z = np.maximum(lead[peak] - lead, 0) / np.sqrt(np.maximum(noise, 1e-8))
        found.append((p[scale, peak], q, expected[0, peak], runs.pile(over) >= over.sum() / 2, z))
        unstable |= np.abs(place - peak) <= SURROUNDINGS if arm is None else (arm == arm.iloc[peak]).to_numpy()
    return found


def _clues(genes: pd.Index, degree: pd.Series, literature: Any, role: str, mutated: pd.Index) -> pd.DataFrame:
    """What is known of each gene apart from its copy number."""
    clues = pd.DataFrame({"mutated": genes.isin(mutated), "papers": 0, "degree": degree.reindex(genes, fill_value=0)})
    if literature is None:
        return clues
    if not isinstance(literature, pd.DataFrame) or role not in literature:
        raise InputError("literature must count each gene's papers in the columns `oncogene` and `suppressor`")
    names = genome.human_genes().translate(genes, literature.index)
    papers = literature.reindex(genes.map(names.get)).fillna(0)
    # A gene that is mostly cited in the opposite role is not the target, however famous.
    return clues.assign(papers=(papers[role] ** 2 / papers.filter(list(ROLES)).sum(axis=1).clip(lower=1)).to_numpy())


def _likeliest(tied: pd.DataFrame, role: str) -> tuple[Any, str]:
    """The likeliest target among the genes of a peak, and how it was chosen."""
    if tied["mutated"].any():
        tied, clues = tied[tied["mutated"]], "its own mutations"
    else:
        cited = [f"its citations as {ROLES[role]}"] * bool(tied["papers"].any())
        clues = ", ".join(["its place", *cited, *["its degree"] * bool(tied["degree"].any())])
    odds = (1 + tied["papers"]) * np.sqrt(1 + tied["degree"]) * np.exp(-(tied["z"] ** 2) / 2)
    return odds.idxmax(), f"taken for the target by {' and '.join(clues.rsplit(', ', 1))}"


def in_genome_order(calls: pd.DataFrame) -> pd.DataFrame:
    """The rows as they are; but human genes that are plainly not in order are sorted, less those with no place."""
    found = genome.human_genes().places(calls.index).dropna(subset="start")
    jumps = (found["chromosome"] != found["chromosome"].shift()).sum()
    if len(found) < len(calls) / 2 or jumps <= found["chromosome"].nunique() + len(found) / 10:
        return calls
    return calls.loc[found.sort_values(["chromosome", "start", "entrez"]).index]


def in_giants(genes: pd.Index) -> np.ndarray:
    """Whether each gene is as long as those of the fragile sites, such as FHIT and MACROD2, or starts inside one."""
    every = genome.human_genes().table.dropna(subset="start").sort_values(["chromosome", "start"])
    ends = (every["start"] + every["length"]).where(every["length"] > GIANT, 0)
    inside = every.index[every["start"] < ends.groupby(every["chromosome"]).cummax()]
    found = genome.human_genes().places(genes).reindex(genes)
    # The genes are in genome order, and one with no known place goes with the gene before it.
    return (found["entrez"].isin(inside).astype(float).where(found["start"].notna()).ffill() == 1).to_numpy()


def arms(genes: pd.Index) -> pd.Series | None:
    """The chromosome arm of each gene, for genes in genome order. None unless most are human genes."""
    band = genome.human_genes().places(genes)["band"].reindex(genes).astype("string")
    arm = band.str.extract(r"^(\w+?[pq])", expand=False).fillna("")
    # A gene that is unknown, or that an old name puts elsewhere, takes the arm of the genes before it.
    known = arm[arm != ""]
    agreed = known[(known == known.shift(1, fill_value="")) & (known == known.shift(-1, fill_value=""))]
    return agreed.reindex(genes).ffill().bfill().astype(str) if len(agreed) >= len(genes) / 2 else None
