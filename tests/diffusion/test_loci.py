"""Copy number on the human genome: places that break easily are no loci, and a focal event beside them still is."""

import numpy as np
import pandas as pd
import pytest

from omicslib import InputError, Network, diffusion, genome
from tests.diffusion.controls import calls, rotated

TUMOURS, GENES = 120, pd.Index([f"gene {i:04}" for i in range(3000)])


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


def amplify(copies, gene, tumours, call=2, reach=30, least=0):
    """Runs over the gene, each with ends of its own."""
    rng, row = np.random.default_rng(1), copies.index.get_loc(gene)
    for tumour in tumours:
        copies.iloc[row - rng.integers(least, reach) : row + 1 + rng.integers(least, reach), tumour] = call


def rows_of(genes, arm):
    rows = np.flatnonzero(genes["band"].str.startswith(arm) & (genes["chromosome"] == arm[:-1]))
    return np.arange(rows[0], rows[-1] + 1)


def test_a_whole_arm_with_few_genes_is_no_locus(genes, copies):
    copies.iloc[rows_of(genes, "18p"), :90] = np.repeat([-2, 1, 2], 30)
    assert called(copies) == []


@pytest.mark.parametrize("end", ["telomere", "centromere"])
@pytest.mark.slow
def test_losses_that_run_to_the_end_of_an_arm_are_no_locus(genes, copies, end):
    inwards = rows_of(genes, "6q")[:: -1 if end == "telomere" else 1]
    for tumour in range(60):
        copies.iloc[inwards[: 20 + 3 * tumour], tumour] = -2
    assert called(copies) == []


@pytest.mark.slow
def test_an_amplification_at_a_telomere_is_a_locus(genes, copies):
    first, tert = rows_of(genes, "5p")[0], genes.index.get_loc("TERT")
    for tumour in range(40):
        copies.iloc[first : tert + 1 + tumour, tumour] = 2
    (found,) = called(copies)
    assert genes.at[found, "band"] == "5p15.33"


@pytest.mark.parametrize(("gene", "loci"), [("MACROD2", 0), ("FLRT3", 0), ("PTEN", 1)])  # FLRT3 lies in MACROD2
@pytest.mark.slow
def test_short_deletions_count_unless_they_are_in_a_giant_gene(copies, gene, loci):
    amplify(copies, gene, range(40), call=-2, reach=3)
    assert len(called(copies)) == loci


@pytest.mark.slow
def test_in_a_table_sorted_by_name_genes_with_no_place_or_a_wrong_one_are_no_loci(genes, copies):
    arm = rows_of(genes, "8q")
    copies.iloc[arm, :80] = 2
    amplify(copies, "ERBB2", range(40))
    copies.loc["ACTB"] = copies.loc["unknown RNA"] = copies.iloc[arm[100]]  # as if both names meant genes of 8q
    result = diffusion.recurrence({"copy number": copies.sort_index()})
    assert calls(result) == ["ERBB2"]
    assert "whose place is not sure" in " ".join(result.attrs["notes"])


@pytest.mark.slow
def test_names_that_are_unknown_or_misplaced_do_not_move_the_arms(genes, copies):
    copies.iloc[rows_of(genes, "18p"), :60] = 1
    amplify(copies, "ERBB2", range(40))
    names = [f"novel {row}" if row % 7 == 0 else gene for row, gene in enumerate(genes.index)]
    stray, other = genes.index.get_loc("ERBB2") + 5, genes.index.get_loc("TP53")
    names[stray], names[other] = genes.index[other], genes.index[stray]
    (found,) = called(copies.set_axis(names))
    assert abs(names.index(found) - genes.index.get_loc("ERBB2")) <= 3


@pytest.mark.slow
def test_a_second_peak_on_one_arm_is_found_in_the_same_tumours(copies):
    amplify(copies, "CDK4", range(40))
    amplify(copies, "MDM2", range(25))
    assert [
        abs(copies.index.get_loc(a) - copies.index.get_loc(b)) <= 2
        for a, b in zip(called(copies), ["CDK4", "MDM2"], strict=True)
    ] == [True] * 2


@pytest.mark.slow
def test_runs_with_the_same_two_ends_are_germline(copies):
    row = copies.index.get_loc("GSTM1")
    copies.iloc[row : row + 2, :40] = -2
    assert called(copies) == []


@pytest.mark.slow
def test_a_hub_that_is_deleted_alone_is_a_locus_all_the_same(copies):
    copies.loc["PTEN", :40] = -2
    hub = Network.from_edges([("PTEN", f"partner {i}") for i in range(100)], directed=True)
    assert calls(diffusion.prioritise(hub, {"copy number": copies}, redraws=0)) == ["PTEN"]


@pytest.mark.slow
def test_a_locus_is_named_by_mutations_then_by_citations_and_degree_and_lists_its_peers(copies):
    amplify(copies, "ERBB2", range(40), least=6)
    network = Network.from_edges([("GRB7", gene) for gene in ("A", "B", "C")], directed=True)
    cited = pd.DataFrame({"oncogene": [40, 50], "suppressor": [0, 900]}, ["ERBB2", "STARD3"])
    mutated = pd.DataFrame(np.random.default_rng(0).random(copies.shape) < 0.002, copies.index)
    mutated.loc["MIEN1", 60:] = True
    for kinds, literature, name, clue in (
        ({}, None, "GRB7", "its place and its degree"),
        ({}, cited, "ERBB2", "its citations as an oncogene"),
        ({"mutation": mutated}, cited, "MIEN1", "also called by amplification"),
    ):
        found = diffusion.findings(
            diffusion.prioritise(network, kinds | {"copy number": copies}, literature=literature)
        )
        assert calls(found) == [name]
        assert clue in found.loc[name, "reason"]
        assert {"ERBB2", "GRB7", "MIEN1"} - {name} <= set(found.loc[name, "peers"].split(", "))


@pytest.fixture(scope="module")
def segments():
    """Random gains and losses, an amplicon around gene 1000, and a deletion that spans the first and the last gene."""
    rng, values = np.random.default_rng(0), np.zeros((3000, 120), dtype=int)
    for tumour, row in enumerate(values.T):
        for start, length in zip(rng.integers(3000, size=10), rng.geometric(1 / 80, 10), strict=True):
            row[start : start + length] = rng.choice([-1, 1, -1, 1, 2, -2])
        if tumour < 50:
            row[1000 - rng.integers(40) : 1001 + rng.integers(40)] = 2
        if tumour > 70:
            row[np.arange(-rng.integers(1, 20), rng.integers(1, 20))] = -2
    return pd.DataFrame(values, GENES)


def test_an_amplicon_is_one_call_and_its_genes_are_grouped_under_it(segments):
    result = diffusion.recurrence({"copy number": segments})
    found = {kind: GENES.get_loc(gene) for gene, kind in result.loc[calls(result), "kind"].items()}
    assert len(calls(result)) == 2
    assert abs(found["amplification"] - 1000) <= 2
    assert min(found["deletion"], 2999 - found["deletion"]) <= 2
    assert set(result["group"][GENES[995:1006]]) == {GENES[found["amplification"]]}


def test_rotated_genomes_give_no_call(segments):
    rng = np.random.default_rng(0)
    assert sum(len(calls(diffusion.recurrence({"copy number": rotated(segments, rng)}))) for _ in range(3)) == 0


@pytest.mark.parametrize("value", [0.4, 3, "gain"])
def test_copy_number_that_is_not_gistics_calls_is_refused(segments, value):
    table = segments.astype(object)
    table.iloc[5, 7] = value
    with pytest.raises(InputError, match=f"gene 0005 in 7 is {value}"):
        diffusion.recurrence({"copy number": table.infer_objects()})


def test_a_recurrent_gain_of_a_whole_arm_calls_no_gene(segments):
    arms = rotated(segments, np.random.default_rng(0))
    arms.iloc[1500:2100, :80] = 1
    assert calls(diffusion.recurrence({"copy number": arms})) == []
