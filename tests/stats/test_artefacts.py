"""Simulated cohorts with one planted cause each, and the real programmes that must stay unflagged."""

import numpy as np
import pandas as pd
import pytest

from omicslib import datasets, genome, stats
from omicslib.errors import InputError

COUNT = 200
SAMPLES = [f"S{i}" for i in range(COUNT)]
GENES = [f"G{i}" for i in range(1, 21)]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def cohort(level, genes=GENES, noise=0.5):
    """These genes follow the level, among 300 that follow nothing."""
    rng = np.random.default_rng(1)
    values = 8 + rng.normal(size=(len(genes) + 300, len(level))) * noise
    values[: len(genes)] += level
    return pd.DataFrame(values, [*genes, *(f"other{i}" for i in range(300))], SAMPLES[: len(level)])


def flag(expression, genes=GENES, **annotations):
    samples = pd.DataFrame(annotations, expression.columns)
    return stats.artefact_flags(expression, {"set": genes}, samples=samples).loc["set", "flag"]


@pytest.mark.parametrize("count", [15, 40, 200])
@pytest.mark.parametrize("shape", ["normal", "two peaks", "a sixth", "skewed"])
def test_a_programme_of_any_shape_is_not_flagged(rng, shape, count):
    for _ in range(5):
        level = {
            "normal": rng.normal(size=count),
            "two peaks": 4.0 * rng.permutation(np.arange(count) < 0.7 * count),
            "a sixth": 4.0 * rng.permutation(np.arange(count) < max(5, count / 6)),
            "skewed": rng.gamma(4, 0.5, count),
        }[shape]
        assert flag(cohort(level), batch=rng.integers(3, size=count), depth=rng.random(count)) == ""


@pytest.mark.parametrize(
    ("genes", "expected"),
    [
        (["AFFX-BioB-5_at", "AFFX-CreX-3_at", "AFFX-r2-Ec-bioC-3_at", *GENES], "control probes"),
        (["ERCC-00002", "ERCC-00074", "ERCC.00130", *GENES], "control probes"),
        (["ERCC1", "ERCC2", "ERCC3", "ERCC4", "ERCC5", "ERCC6", "ERCC6L", "ERCC8"], ""),
        ([*(f"AFFX-HUMISGF3A/M97935_{end}_at" for end in ("3", "MA", "MB")), *GENES], ""),
        (["RPS4Y1", "DDX3Y", "KDM5D", *GENES], "sex"),
        (["XIST", "TSIX", "ZFX"], "sex"),
        (["ERBB2", "GRB7", "PGAP3", "STARD3", "MIEN1", *GENES], "one locus"),
        (["2064", "2886", "93210", "10948", "84299"], "one locus"),
        (["MYC", "PUF60", "RAD21", "YWHAZ", "MTDH", "TCEA1", "NBN", "PTK2"], "one locus"),
        (["C1QA", "C1QB", "C1QC", "TYROBP", "FCER1G", "AIF1"], ""),
    ],
)
def test_the_genes_names_show_controls_sex_and_a_locus(rng, genes, expected):
    assert flag(cohort(rng.normal(size=COUNT), genes), genes) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *((name, "batch") for name in ("batch", "Plate_ID", "scanDate", "hospital", "tissue_source_site", "seq.run")),
        *((name, "") for name in ("subtype", "ER", "er_status", "PAM50", "tumour site", "platelets", "group")),
        ("Gender", "sex"),
    ],
)
def test_only_a_technical_annotation_or_sex_flags_the_set_that_follows_it(rng, name, expected):
    groups = rng.integers(2, size=COUNT)
    assert flag(cohort(2.0 * groups), **{name: np.array(["a", "b"])[groups]}) == expected


@pytest.mark.parametrize(("values", "expected"), [(["Oslo", "Turin"], "batch"), (["colon", "rectum"], "")])
def test_the_values_tell_what_kind_of_site_is_meant(rng, values, expected):
    groups = rng.integers(2, size=COUNT)
    assert flag(cohort(2.0 * groups), site=np.array(values)[groups]) == expected


def test_many_numbered_batches_count_as_groups(rng):
    batches = rng.integers(25, size=COUNT)
    assert flag(cohort(rng.normal(size=25)[batches]), batch=batches) == "batch"


def test_dates_that_no_two_samples_share_count_in_their_order(rng):
    days = rng.permutation(COUNT)
    dates = (pd.Timestamp("2010-01-01") + pd.to_timedelta(days, "D")).strftime("%Y-%m-%d")
    assert flag(cohort(2.0 * (days > 120)), scanned=dates) == "batch"


def test_depth_is_read_from_an_annotation(rng):
    depth = rng.normal(size=COUNT)
    assert flag(cohort(depth), **{"lib.size": 1e7 * 2**depth}) == "depth"


def test_depth_is_measured_from_the_shift_of_all_genes(rng):
    depth = rng.normal(size=COUNT)
    assert flag(cohort(depth) + 0.3 * depth) == "depth"


def test_depth_is_measured_from_the_genes_detected(rng):
    depth = rng.normal(size=COUNT)
    expression = cohort(depth)
    expression.iloc[200:] *= rng.normal(size=(120, COUNT)) < depth
    assert flag(expression) == "depth"


def test_a_programme_of_a_third_of_the_genes_is_not_depth(rng):
    genes = [f"G{i}" for i in range(150)]
    assert flag(cohort(rng.normal(size=COUNT), genes), genes) == ""


@pytest.mark.parametrize(
    "level",
    [
        np.arange(COUNT) < 87,
        abs(np.arange(COUNT) - 100) < 10,
        np.linspace(0, 2, COUNT),
        np.arange(COUNT) // 12 % 2,
    ],
    ids=["step", "stretch", "drift", "small batches"],
)
def test_a_level_that_follows_the_files_order_is_flagged(level):
    assert flag(cohort(2.0 * level)) == "file order"


def test_the_evidence_says_where_the_file_changes():
    found = stats.artefact_flags(cohort(2.0 * (np.arange(COUNT) < 87)), {"set": GENES})
    assert "1 to 87" in found.loc["set", "evidence"] or "88 to 200" in found.loc["set", "evidence"]


@pytest.mark.parametrize(("name", "cautioned"), [("er_status", False), ("column_7", True)])
def test_a_file_sorted_by_an_annotation_is_no_fault_whatever_its_name(name, cautioned):
    expression = cohort(3.0 * (first := np.arange(COUNT) < 140))
    samples = pd.DataFrame({name: np.where(first, "x", "y")}, SAMPLES)
    found = stats.artefact_flags(expression, {"set": GENES}, samples=samples).loc["set"]
    assert found["flag"] == ""
    assert all(word in found["caution"] for word in (name, "technical_columns", "biological_columns")) == cautioned


def test_a_column_that_counts_the_samples_does_not_excuse_the_files_order():
    assert flag(cohort(2.0 * (np.arange(COUNT) < 87)), row=np.arange(COUNT) + 1) == "file order"


def test_annotations_that_explain_nothing_give_no_caution(rng):
    samples = pd.DataFrame(rng.integers(4, size=(COUNT, 100)), SAMPLES).add_prefix("column_")
    levels = pd.DataFrame(rng.normal(size=(50, COUNT)), columns=SAMPLES)
    assert not stats.artefact_flags(cohort(np.zeros(COUNT)), dict.fromkeys(range(50), GENES), levels, samples)[
        "caution"
    ].any()


@pytest.mark.parametrize("amplified", [5, 40])
def test_an_amplicon_is_named_and_is_no_artefact_however_rare(rng, amplified):
    genes = ["ERBB2", "GRB7", "PGAP3", "STARD3", "MIEN1"]
    found = stats.artefact_flags(cohort(5.0 * (rng.permutation(COUNT) < amplified), genes), {"set": genes})
    assert found.loc["set", ["flag", "locus", "artefact"]].tolist() == ["one locus", "17q12", False]


@pytest.mark.parametrize(
    ("base", "swing", "expected"),
    [(3.2, 0.3, "assay floor"), (3.2, 2.0, ""), (8, 0.3, "")],
    ids=["floor", "rises", "faint"],
)
def test_genes_that_never_leave_an_arrays_floor_are_flagged(rng, base, swing, expected):
    expression = cohort(swing * rng.normal(size=COUNT), noise=0.1) - 8
    typical = np.r_[np.full(20, base), rng.normal(3.3, 0.3, 100), rng.normal(8, 1.5, 200)]  # a third are not expressed
    assert flag(expression.add(typical, axis=0)) == expected


def test_two_neighbouring_samples_of_each_patient_are_no_fault(rng):
    assert flag(cohort(rng.normal(size=COUNT // 2).repeat(2))) == ""


@pytest.mark.parametrize("share", [0.15, 0.58, 0.85])
@pytest.mark.parametrize(
    ("fill", "jitter"), [(0, 0), (5, 0.02), (6.3, 0.01), (6.7, 0.01), (7, 0.01), (8, 0), (8, 0.05), (11, 0.1)]
)
def test_filled_in_values_are_flagged_wherever_they_lie(rng, share, fill, jitter):
    expression, filled = cohort(0.5 * rng.normal(size=COUNT)), rng.permutation(COUNT) < share * COUNT
    expression.loc[GENES, filled] = fill + jitter * rng.normal(size=(len(GENES), filled.sum()))
    assert flag(expression) == "filled-in values"


def test_genes_that_fade_to_zero_are_not_filled_in(rng):
    expression = cohort(3 * rng.normal(size=COUNT) - 8).clip(lower=0)
    expression.iloc[len(GENES) :] += 1
    assert flag(expression) == ""


@pytest.mark.parametrize("few", [1, 3, 8])
def test_genes_that_only_a_few_samples_join_are_flagged(rng, few):
    assert flag(cohort(5.0 * (rng.permutation(COUNT) < few))) == "outlying samples"


PSEUDOGENES = ["KRT8P11", "ANXA2P3", "HSP90B3P", "RPL19P12", "MALAT1", "LOC100272228", "AC004893.2"]


@pytest.mark.parametrize(
    ("leading", "others", "expected"),
    [
        (PSEUDOGENES, "protein-coding", "non-coding"),
        (PSEUDOGENES, "ncRNA", ""),  # a matrix of such genes makes such programmes
        (PSEUDOGENES[:2], "protein-coding", ""),
        (["IGKC", "IGHG1", "IGLC2", "IGKV1-5", "IGKV1OR2-108", "IGLV3-21", "TRAC"], "protein-coding", ""),
    ],
)
def test_a_set_is_flagged_if_it_has_more_non_coding_genes_than_the_matrix(rng, leading, others, expected):
    table = genome.human_genes().table
    rest = table.loc[(table["type"] == others) & ~table["symbol"].isin(leading), "symbol"].drop_duplicates()
    expression = cohort(rng.normal(size=COUNT))
    names = [*leading, *rest.sample(len(expression) - len(leading), random_state=0)]
    assert flag(expression.set_axis(names), names[:20]) == expected


def test_a_programme_survives_one_extreme_sample(rng):
    assert flag(cohort(np.r_[8, rng.normal(size=COUNT - 1)])) == ""


def test_given_levels_are_matched_by_sample(rng):
    expression = cohort(rng.normal(size=COUNT))
    levels = pd.DataFrame([np.arange(COUNT)], ["set"], SAMPLES).sample(frac=1, axis=1, random_state=0)
    assert stats.artefact_flags(expression, {"set": GENES}, levels)["flag"].tolist() == ["file order"]


def test_no_sets_give_an_empty_table(rng):
    found = stats.artefact_flags(cohort(rng.normal(size=COUNT)), {})
    assert found.empty
    assert list(found)[:2] == ["flag", "evidence"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"gene_sets": {"set": ["absent"]}}, "none of the genes of set"),
        ({"levels": pd.DataFrame(0.0, ["other"], SAMPLES)}, "lacks set"),
        ({"samples": pd.DataFrame({"batch": [1, 2]}, ["x", "y"])}, "`samples` has x, y"),
    ],
)
def test_tables_that_do_not_match_are_refused(rng, arguments, message):
    with pytest.raises(InputError, match=message):
        stats.artefact_flags(cohort(rng.normal(size=COUNT)), **{"gene_sets": {"set": GENES}} | arguments)


def flags_around(cohort, seeds):
    expression = cohort.expression
    sets = {seed: expression.corrwith(expression.loc[seed], axis=1).nlargest(20).index for seed in seeds}
    return stats.artefact_flags(expression, sets, samples=cohort.samples)["flag"].tolist()


@pytest.mark.slow
def test_the_breast_extracts_programmes_are_not_flagged():
    (breast,) = datasets.Inputs().cohorts().values()
    assert flags_around(breast, ["ESR1", "FOXA1", "CENPA", "COL5A2", "CD2"]) == [""] * 5


@pytest.mark.slow
@pytest.mark.parametrize("name", ["LUAD", "GBM", "COADREAD"])
def test_real_programmes_are_not_flagged_and_the_y_chromosome_is(paper_data, name):
    real = datasets.Inputs("paper").cohorts(name)[name]
    assert flags_around(real, ["CENPA", "COL5A2", "CD53", "RPS4Y1"]) == ["", "", "", "sex"]
    if name == "LUAD":  # it has full barcodes, and many plates
        assert flags_around(real, ["CCNL2", "POTEE"]) == ["batch", "non-coding"]
