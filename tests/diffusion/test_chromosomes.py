"""Copy number on the human genome: places that break easily are no loci, and a focal event beside them still is."""

import numpy as np
import pandas as pd
import pytest

from omicslib import diffusion, genome
from tests.diffusion.controls import calls

TUMOURS = 120


@pytest.fixture(scope="module")
def genes():
    placed = genome.human_genes().table.dropna(subset=["start", "band"]).drop_duplicates("symbol")
    return placed.sort_values(["chromosome", "start"]).set_index("symbol")


@pytest.fixture
def copies(genes):
    """Simulated gains and losses in random places."""
    rng, values = np.random.default_rng(0), np.zeros((len(genes), TUMOURS), dtype=np.int8)
    for tumour in values.T:
        for start, length in zip(rng.integers(len(genes), size=20), rng.geometric(1 / 100, 20), strict=True):
            tumour[start : start + length] = rng.choice([-1, 1, -1, 1, 2, -2])
    return pd.DataFrame(values, genes.index)


def called(copies):
    return calls(diffusion.recurrence({"copy number": copies}))


def rows_of(genes, arm):
    rows = np.flatnonzero(genes["band"].str.startswith(arm) & (genes["chromosome"] == arm[:-1]))
    return np.arange(rows[0], rows[-1] + 1)


@pytest.mark.parametrize("call", [-1, 1, 2])
def test_a_whole_arm_with_few_genes_is_no_locus(genes, copies, call):
    copies.iloc[rows_of(genes, "18p"), :60] = call
    assert called(copies) == []


@pytest.mark.parametrize("end", ["telomere", "centromere"])
def test_losses_that_run_to_the_end_of_an_arm_are_no_locus(genes, copies, end):
    inwards = rows_of(genes, "6q")[:: -1 if end == "telomere" else 1]
    for tumour in range(60):
        copies.iloc[inwards[: 20 + 3 * tumour], tumour] = -1
    assert called(copies) == []


def test_an_amplification_at_a_telomere_is_a_locus(genes, copies):
    first, tert = rows_of(genes, "5p")[0], genes.index.get_loc("TERT")
    for tumour in range(40):
        copies.iloc[first : tert + 1 + tumour, tumour] = 2
    (found,) = called(copies)
    assert genes.at[found, "band"] == "5p15.33"


@pytest.mark.parametrize(("gene", "loci"), [("MACROD2", 0), ("FLRT3", 0), ("PTEN", 1)])  # FLRT3 lies in MACROD2
def test_short_deletions_count_unless_they_are_in_a_giant_gene(copies, gene, loci):
    copies.loc[gene, :40] = -2
    assert len(called(copies)) == loci


def test_in_a_table_sorted_by_name_genes_with_no_place_or_a_wrong_one_are_no_loci(genes, copies):
    arm = rows_of(genes, "8q")
    copies.iloc[arm, :80] = 1
    copies.loc["ERBB2", :40] = 2
    copies.loc["ACTB"] = copies.loc["unknown RNA"] = copies.iloc[arm[100]]  # as if both names meant genes of 8q
    result = diffusion.recurrence({"copy number": copies.sort_index()})
    assert calls(result) == ["ERBB2"]
    assert result.loc[["ACTB", "unknown RNA"], "observed"].tolist() == [0, 0]
    assert "whose place is not sure" in " ".join(result.attrs["notes"])


def test_names_that_are_unknown_or_misplaced_do_not_move_the_arms(genes, copies):
    copies.iloc[rows_of(genes, "18p"), :60] = 1
    copies.iloc[genes.index.get_loc("ERBB2") - 3 : genes.index.get_loc("ERBB2") + 4, :40] = 1
    names = [f"novel {row}" if row % 7 == 0 else gene for row, gene in enumerate(genes.index)]
    stray, other = genes.index.get_loc("ERBB2") + 5, genes.index.get_loc("TP53")
    names[stray], names[other] = genes.index[other], genes.index[stray]
    (found,) = called(copies.set_axis(names))
    assert abs(names.index(found) - genes.index.get_loc("ERBB2")) <= 3
