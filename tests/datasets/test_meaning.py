"""Names propose, values decide, and what neither settles is put to the user, whose answer gives the right cohort."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from omicslib import InputError, InputWarning, claims, io, preprocess
from omicslib.datasets import Inputs
from omicslib.io import _files

MEANING = Path(__file__).parents[1] / "io" / "inputs" / "meaning"
NAMES = [f"s{i:02}" for i in range(36)]


def read(**given):
    """The cohort, and its cautions as one text."""
    inputs = Inputs(**given)
    (cohort,) = inputs.cohorts().values()
    return cohort, " ".join(inputs.log.cautions)


def advice(message, which=0):
    """The settings of a message's `-p` words, as the shell would hand them over."""
    words = shlex.split(re.findall(r"`(-p [^`]*)`", str(message))[which])
    return dict(zip(words[1::3], words[2::3], strict=True))


def refusal(read, *arguments, **options):
    with pytest.raises(InputError) as error:
        read(*arguments, **options)
    return str(error.value)


def logs(names=NAMES, genes=80, seed=0):
    rng = np.random.default_rng(seed)
    values = rng.uniform(4, 12, (genes, 1)) + rng.normal(0, 0.5, (genes, len(names)))
    return pd.DataFrame(values, pd.Index([f"g{i}" for i in range(genes)], name="gene"), names).round(4)


def sheet(**columns):
    return pd.DataFrame({"sample": NAMES} | {name: np.resize(values, 36) for name, values in columns.items()})


@pytest.fixture
def files(tmp_path):
    """Write tables, and return their paths by parameter."""

    def write(**tables):
        for name, table in tables.items():
            table.to_csv(tmp_path / f"{name}.tsv", sep="\t", index=table.index.name is not None)
        return {name: tmp_path / f"{name}.tsv" for name in tables}

    return write


# What the values of a matrix are


def test_the_floor_of_a_logarithm_is_zero(files):
    logged = pd.read_csv(path := MEANING / "floor-is-not-zero/toil_tpm.tsv", sep="\t", index_col=0)
    found = read(expression=path)[0].expression
    unlogged = read(**files(expression=(2**logged - 0.001).mask(logged < -9.9, 0)))[0].expression
    assert_frame_equal(found, unlogged, atol=1e-4)
    assert len(preprocess.filter_genes(found)) == len(preprocess.filter_genes(logged)) == 140


@pytest.mark.parametrize("form", [lambda x: np.log2(x + 0.25), lambda x: np.log10(x + 0.01), lambda x: np.log(x + 5)])
def test_any_other_floor_is_zero_to_the_filter_even_after_a_batch_is_corrected(files, form):
    linear = 2 ** logs()
    linear.iloc[:20, ::3] = 0
    given = files(expression=form(linear), samples=sheet(batch=["a", "b"]))
    assert list(preprocess.filter_genes(read(**given, batch="batch")[0].expression).index) == list(linear.index[20:])


def test_zeros_among_intensities_are_gaps(files):
    stored = pd.read_csv(path := MEANING / "zero-means-missing/lfq.tsv", sep="\t", index_col=0)
    logged = files(expression=np.log2(stored.clip(lower=1)))
    for found in (read(expression=path)[0], read(**logged)[0]):
        assert found.expression.min(axis=None) > np.log2(stored[stored > 0].min(axis=None)) - 1
        assert "depth" not in found.samples
    assert read(expression=path, scale="counts")[0].expression.min(axis=None) == 0


def test_a_few_negative_linear_values_count_as_zero():
    stored = pd.read_csv(path := MEANING / "linear-with-negatives/data_mrna_seq_v2_rsem.txt", sep="\t", index_col=0)
    found = read(expression=path)[0].expression
    np.testing.assert_allclose(found, np.log2(stored.clip(lower=0) + 1).loc[found.index], atol=0.3)


def test_the_advice_on_many_negative_values_makes_no_logarithm_of_thousands(files):
    given = files(expression=(stored := 2 ** logs() - 80))
    message = refusal(read, **given)
    assert "scale log" not in message
    assert read(**given, **advice(message))[0].expression.max(axis=None) < np.log2(stored.max(axis=None)) + 1


def test_a_scale_that_is_set_is_obeyed(files):
    logged = np.log2((2 ** (logs() - 5)).round() + 1).round(4)
    found = read(**files(expression=logged), scale="log")[0].expression
    assert_frame_equal(found, logged.loc[found.index])


def test_scale_describes_the_main_cohort_and_a_setting_any_other(files):
    given = files(expression=(2 ** logs()).round(), validation=logs())
    assert_frame_equal(
        Inputs(scale="counts", **given).cohorts(expression="validation")["validation"].expression, logs()
    )
    told = Inputs(**given, **{"validation.scale": "normalised"}).cohorts(expression="validation")["validation"]
    assert_frame_equal(told.expression, np.log2(logs() + 1))


# Which columns and rows of a matrix count


def test_counts_are_taken_from_beside_fpkm_unless_told():
    stored = pd.read_csv(path := MEANING / "several-columns-a-sample/count_and_fpkm.tsv", sep="\t", index_col=0)
    found = read(expression=path)[0]
    assert found.samples["depth"].to_dict() == {f"S{i:02}": stored[f"S{i:02}_count"].sum() for i in range(1, 15)}
    told = read(expression=path, keep_columns="FPKM", scale="normalised")[0].expression
    np.testing.assert_allclose(told["S03"], np.log2(stored["S03_FPKM"] + 1))


def test_a_proteome_has_one_ratio_for_a_sample_and_no_gene_called_mean():
    stored = pd.read_csv(path := MEANING / "several-columns-a-sample/proteome.tmt10.tsv", sep="\t", index_col=0)
    found = read(expression=path)[0].expression
    assert found.shape == (150, 16)
    np.testing.assert_allclose(found["CPT00020003"], stored["CPT00020003 Log Ratio"].iloc[3:])


@pytest.mark.parametrize(
    ("wanted", "other"),
    [("{}.AVG_Signal", "{}.Detection Pval"), ("LFQ intensity {}", "Peptides {}"), ("{}_a", "{}_b"), ("{}", "{} (TPM)")],
)
def test_other_pairs_of_columns_are_one_sample(files, wanted, other):
    counts = (2 ** logs()).round()
    second = counts.div(np.random.default_rng(1).uniform(1, 9, 80), axis=0).round(3).rename(columns=other.format)
    found = read(**files(expression=second.join(counts.rename(columns=wanted.format))))[0]
    assert found.samples["depth"].to_dict() == counts.sum().to_dict()


def test_samples_before_and_after_a_treatment_are_not_two_measures(files):
    before = logs().add_suffix("_pre")
    after = (logs() + np.random.default_rng(1).normal(0, 0.5, (80, 36))).add_suffix("_post")
    assert read(**files(expression=before.join(after)))[0].expression.shape[1] == 72


def test_a_distinct_sample_stays_and_a_stray_column_can_be_kept(files):
    table = logs().assign(s35=logs(seed=1)["s00"], odd=logs(seed=2)["s00"])
    found, cautions = read(**(given := files(expression=table)))
    assert list(found.expression) == NAMES and "s35" in cautions
    assert list(read(**given, **advice(cautions))[0].expression) == [*NAMES, "odd"]
    assert list(read(**given, **advice(cautions, 1))[0].expression) == NAMES[:-1]
    assert "Mean" in read(**files(expression=logs().rename(columns={"s03": "Mean"})), keep_columns="Mean")[0].expression


@pytest.mark.parametrize("form", ["{id}_{symbol}", "{symbol}_{id}", "{id}|{symbol}", "{symbol} ({id})"])
def test_a_symbol_joined_to_its_id_is_the_symbol(files, form):
    stored = pd.read_csv(MEANING / "joined-gene-names/id_symbol.tsv", sep="\t", index_col=0)
    ids, symbols = zip(*(name.split("_", 1) for name in stored.index), strict=True)
    names = [form.format(id=each, symbol=symbol) for each, symbol in zip(ids, symbols, strict=True)]
    path = files(expression=stored.set_axis(pd.Index(names, name="gene_id")))["expression"]
    assert tuple(io.read_expression(path).index) == symbols and symbols[0] == "TP53"


def test_a_row_with_an_id_and_no_symbol_is_read(tmp_path):
    (path := tmp_path / "data.csv").write_text(
        "Hugo_Symbol,Entrez_Gene_Id,a,b\nMYC,4609,1,2\n,7157,3,4\nNA,,5,6\n,,7,8\n"
    )
    assert io.read_expression(path)["a"].to_dict() == {"MYC": 1, "TP53": 3, "NA": 5}


# Tumours, normal tissue and patients


@pytest.mark.parametrize(("name", "tumours", "normals"), [("tcga_gtex.tsv", 16, 10), ("t_n_prefix.tsv", 14, 10)])
def test_names_tell_normal_tissue(name, tumours, normals):
    found = read(expression=MEANING / "normals-by-name" / name)[0]
    assert (found.expression.shape[1], found.normals.shape[1]) == (tumours, normals)


@pytest.mark.parametrize(
    ("tumour", "normal"),
    [("P{}_T", "P{}_N"), ("{}T", "{}N"), ("P{}-Tumor-RNA", "P{}-NAT-RNA"), ("C3L-{}", "C3L-{}.N")],
)  # fmt: skip
def test_names_pair_a_tumour_with_its_normal(tumour, normal):
    names = [form.format(i) for form in (tumour, normal) for i in range(10, 16)]
    table = preprocess.choose_samples(names)[0]
    assert list(table["used_as"]) == ["tumour"] * 6 + ["normal"] * 6 and list(table["cohort_name"]) == names[:6] * 2


def test_numbered_primaries_and_metastases_are_not_one_patients():
    names = [f"{kind}_{i}" for kind in ("Primary", "Metastasis") for i in range(5)]
    assert (preprocess.choose_samples(names)[0]["used_as"] == "tumour").all()


def test_a_leukaemias_primary_comes_before_its_relapse_with_or_without_sheets():
    names = ["TARGET-20-PAAAAA-04A", "TARGET-20-PAAAAA-09A"]
    assert preprocess.tumours(pd.DataFrame([[4, 9]], columns=names)).iloc[0].tolist() == [9]
    assert Inputs().choose_samples(names, "calls")["used_as"].tolist() == ["", "tumour"]


def test_names_that_may_mean_normal_are_put_to_the_user(files):
    given = files(expression=logs([f"{kind}{i}" for kind in ("HCC", "N") for i in range(18)]))
    assert list(read(**given, **advice(read(**given)[1]))[0].expression) == [f"HCC{i}" for i in range(18)]


def test_an_unknown_type_is_put_to_the_user_and_the_known_ones_count(files):
    given = files(expression=logs(), samples=sheet(what=["Cancer", "Cancer", "Normal", "Biopsy"]))
    found, cautions = read(**given)
    assert (found.expression.shape[1], found.normals.shape[1]) == (18, 9) and "Biopsy in what" in cautions
    for which, expected in enumerate([(27, 9), (18, 18)]):
        found = read(**given, **advice(cautions, which))[0]
        assert (found.expression.shape[1], found.normals.shape[1]) == expected


def test_mostly_unknown_types_are_refused_until_answered(files):
    given = files(expression=logs(), samples=sheet(tissue_type=["LUAD", "LUAD", "Metastasis", "Normal"]))
    assert read(**given, **advice(refusal(read, **given)))[0].expression.shape[1] == 27


def test_normal_beside_unknown_words_is_put_to_the_user_but_not_as_a_subtype(files):
    given = files(expression=logs(), samples=sheet(group=["HCC", "HCC", "Normal"], pam50=["LumA", "Normal"]))
    assert "pam50" not in (cautions := read(**given)[1])
    assert list(read(**given, **advice(cautions))[0].normals) == NAMES[2::3]


def test_a_second_column_tells_the_primary_from_a_recurrence(files):
    columns = {"tissue_type": ["Tumor", "Tumor", "Normal"], "descriptor": ["Recurrence", "Primary", "Not Applicable"]}
    found = read(**files(expression=logs(), samples=sheet(patient=np.arange(36) // 3, **columns)))[0]
    assert list(found.expression) == NAMES[1::3]


@pytest.mark.parametrize("name", ["Proteomics_Participant_ID", "pair"])
@pytest.mark.parametrize("apart", [False, True])
def test_a_column_pairs_normals_with_tumours_whatever_its_name(files, name, apart):
    table = sheet(kind=["Tumor", "Normal"], **{name: [f"C{i // 2}" for i in range(36)]})
    matrices = {"expression": logs()[NAMES[::2]], "normals": logs()[NAMES[1::2]]} if apart else {"expression": logs()}
    found = read(**files(**matrices, samples=table))[0]
    assert_frame_equal(found.normals, logs()[NAMES[1::2]].set_axis(NAMES[::2], axis=1))


def test_kinds_of_normal_tissue_are_not_pooled_in_silence(files):
    kinds = ["Tumor", "Tumor", "Adjacent_normal", "Adjacent_normal", "Enriched_normal", "Myometrium_normal"]
    given = files(expression=logs(), samples=sheet(kind=kinds))
    for answer in (advice(read(**given)[1]), {"normal_code": "Adjacent_normal"}):
        found = read(**given, **answer)[0]
        assert (found.expression.shape[1], found.normals.shape[1]) == (12, 12)


@pytest.mark.parametrize(
    ("name", "out", "kept"),
    [("Case_excluded", "Yes", "No"), ("include", 0, 1), ("QC status", "FAIL", "PASS"),
     ("exclusion reason", "low RIN", ""), ("note", "excluded", "")],
)  # fmt: skip
def test_samples_marked_as_excluded_are_left_out(files, name, out, kept):
    given = files(expression=logs(), samples=sheet(**{name: [out] * 4 + [kept] * 32}))
    found, cautions = read(**given)
    assert list(found.expression) == NAMES[4:] and name in cautions
    assert list(read(**given, exclude_column=name)[0].expression) == NAMES[4:]
    assert list(read(**given, exclude_column="none")[0].expression) == NAMES


def test_an_immune_phenotype_is_no_exclusion(files):
    columns = {"immune_excluded": ["yes", "no"], "phenotype": ["inflamed", "excluded", "desert"], "drug_use": [0, 1]}
    assert list(read(**files(expression=logs(), samples=sheet(**columns)))[0].expression) == NAMES


def test_a_flag_in_unknown_codes_is_refused_until_its_value_is_named(files):
    given = files(expression=logs(), samples=sheet(quality=[3] * 30 + [7] * 6))
    assert list(read(**given, **advice(refusal(read, **given, exclude_column="quality")))[0].expression) == NAMES[:30]


def test_paths_of_bam_files_match_their_patients():
    folder = MEANING / "decorated-sample-names"
    found = read(expression=folder / "featurecounts.txt", clinical=folder / "clinical.csv")[0]
    assert found.clinical["time"].tolist() == pd.read_csv(folder / "clinical.csv")["time"].tolist()


def test_a_name_is_only_found_whole_within_another():
    names = ["run2/P1_S7_L001.bam", "run2/P11_S1_L001.bam", "run2/P2_vs_P3.bam"]
    assert preprocess.match_patients(names, ["P11", "P1", "P2", "P3"]) == {names[0]: "P1", names[1]: "P11"}


def test_row_names_win_over_a_counter_called_sample(tmp_path, files):
    rows = "".join(f'"{name}",{i + 1},{400 + i},1\n' for i, name in enumerate(NAMES))
    (path := tmp_path / "r.csv").write_text('"","sample","time","event"\n' + rows)
    assert list(io.read_clinical(path).index) == list(io.read_samples(path).index) == NAMES
    assert list(read(**files(expression=logs()), clinical=path)[0].clinical.index) == NAMES


# Outcomes and covariates


def test_a_censoring_flag_needs_its_code_unless_its_heading_gives_it(files):
    path = MEANING / "censoring-flag/censorship.csv"
    named = {"time_column": "survival_months", "event_column": "censorship"}
    message = refusal(io.read_clinical, path, **named)
    assert "`-p event_code 0` for 10 events" in message
    assert io.read_clinical(path, **named, **advice(message, 1))["event"].sum() == 10
    for heading, deaths in [
        ("Censor (alive=0; dead=1)", 30),
        ("OS censor (1 = censored)", 10),
        ("x [0:dead,1:alive]", 10),
    ]:
        spelt = files(clinical=pd.read_csv(path).rename(columns={"censorship": heading}))["clinical"]
        assert io.read_clinical(spelt)["event"].sum() == deaths


def test_a_time_without_a_unit_is_judged_by_its_values():
    stored = pd.read_csv(path := MEANING / "time-without-unit/futime.txt", sep="\t")["futime"]
    with pytest.warns(InputWarning, match="years.*`time_unit`"):
        np.testing.assert_allclose(io.read_clinical(path)["time"], stored * 365.25)
    np.testing.assert_allclose(io.read_clinical(path, time_unit="days")["time"], stored)


def test_a_unit_that_the_values_contradict_is_refused(files):
    path = files(clinical=sheet(OS_MONTHS=np.arange(36) * 100, OS_STATUS=[0, 1]))["clinical"]
    assert io.read_clinical(path, **advice(refusal(io.read_clinical, path)))["time"].max() == 3500


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%d %b %Y"])
def test_survival_is_the_days_between_two_dates(files, form):
    stored = pd.read_csv(MEANING / "survival-as-dates/last_follow_up.csv", parse_dates=[1, 2])
    written = stored.assign(**{name: stored[name].dt.strftime(form) for name in stored.columns[1:3]})
    found = io.read_clinical(files(clinical=written)["clinical"])
    assert found["time"].tolist() == (stored["last_follow_up"] - stored["diagnosis_date"]).dt.days.tolist()
    assert (len(found), found["event"].sum()) == (40, 10)


def test_of_two_dates_of_entry_the_user_names_one(files):
    dates = {"surgery": ["2010-01-01"], "enrolled": ["2010-01-21"], "last seen": ["2010-03-02"]}
    path = files(clinical=sheet(**dates, date_of_death=["", "2010-04-01"], status=["alive", "dead"]))["clinical"]
    assert io.read_clinical(path, **advice(refusal(io.read_clinical, path)))["time"].tolist() == [60, 90] * 18


def test_a_date_is_not_taken_for_the_time():
    path = MEANING / "date-taken-for-time/with_date.csv"
    assert io.read_clinical(path)["time"].tolist() == pd.read_csv(path)["time"].tolist()


def test_the_values_suggest_the_columns_of_survival(files):
    path = files(clinical=sheet(a=np.arange(36) * 50, b=[0, 1, 1]))["clinical"]
    assert io.read_clinical(path, **advice(refusal(io.read_clinical, path)))["event"].sum() == 24


def test_covariates_are_found_by_a_word_and_their_values(files):
    columns = {
        "num_age": np.arange(40, 76),
        "age_at_death": np.arange(36) + 50,
        "fac_grade": ["Well diff", "Poorly diff"],
    }
    columns |= {"T stage": [1, 2], "x": ["Stage II", "Stage IV"], "y": ["male", "female"], "nodes_examined": [9, 20]}
    columns |= {"library size": [1e6, 2e6], "Tumor size (mm)": [12, 30]}
    found = io.read_clinical(files(clinical=sheet(time=[400], event=[1], **columns))["clinical"])
    assert found.iloc[1][["age", "grade", "stage", "sex", "size"]].tolist() == [41, 3, 4, "female", 30]
    assert "nodes" not in found


def test_a_worksheet_is_read_whatever_it_is_called(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        logs().to_excel(book, sheet_name="Expression")
        sheet(time=[400], event=[1]).to_excel(book, sheet_name="Clinical info", index=False)
    assert list(read(expression=path, clinical=path)[0].clinical.index) == NAMES


# Every annotation is held against the data


@pytest.mark.parametrize("name", ["tissue embedding", "lineage"])
def test_an_annotation_with_no_role_that_shapes_the_data_is_named_and_not_the_order(files, name):
    table = logs() + np.outer(np.random.default_rng(1).normal(size=80), np.arange(36) < 18)
    given = files(expression=table, samples=sheet(**{name: np.repeat(["A", "B"], 18)}))
    cautions = read(**given)[1]
    assert f"{name} explains" in cautions and "order" not in cautions
    found, none = read(**given, **advice(cautions))
    assert (preprocess.roles(found.samples)[name], none) == ("biological", "")
    found, cautions = read(**given, **advice(cautions, 1))
    assert preprocess.roles(found.samples)[name] == "technical" and f"set `batch` to {name}" in cautions


MEANINGFUL = {
    "patient": [f"P{i // 3}" for i in range(36)],
    "sample_type": ["Metastasis", "Primary tumor", "Normal"],
    "excluded": ["yes"] * 6 + ["no"] * 30,
    "plate": np.arange(36) // 3 % 2,
    "sex": np.repeat(["male", "female"], 18),
}


@pytest.mark.slow
@settings(max_examples=15)
@given(
    st.lists(st.from_regex(r"[xqz]{1,3}\d", fullmatch=True), min_size=6, max_size=6, unique=True), st.integers(1, 63)
)
def test_meaningless_names_leave_the_cohort_the_same_or_are_named(tmp_path_factory, names, which):
    table, folder = sheet(**MEANINGFUL), tmp_path_factory.mktemp("sheet")
    renamed = {old: new for i, (old, new) in enumerate(zip(table, names, strict=True)) if which >> i & 1}
    (logs() + np.outer(np.resize([1, -1], 80), table["plate"])).to_csv(folder / "x.csv")
    table.rename(columns=renamed).to_csv(folder / "sheet.csv", index=False)
    found, cautions = read(expression=folder / "x.csv", samples=folder / "sheet.csv")
    assert found.normals.shape[1] in (10, 12) and found.samples["sex"].notna().all()
    for column in {"patient", "excluded", "plate"} & set(renamed):
        assert renamed[column] in cautions
    if not {"patient", "excluded"} & set(renamed):
        assert list(found.expression) == list(found.normals) == NAMES[7::3]


def test_each_file_is_parsed_once_and_a_second_call_gives_the_same(files, monkeypatch):
    opened, read_bytes = [], _files.read_bytes
    monkeypatch.setattr(_files, "read_bytes", lambda path: opened.append(path.name) or read_bytes(path))
    inputs = Inputs(**files(expression=logs(), samples=sheet(**MEANINGFUL), clinical=sheet(time=[400], event=[1])))
    inputs.log.begin("cell")
    first, notes = inputs.cohorts()["expression"], inputs.notes
    expected = first.expression.copy()
    first.expression.iloc[:] = 0
    inputs.log.begin("cell")
    assert_frame_equal(inputs.cohorts()["expression"].expression, expected)
    assert inputs.notes == notes and sorted(opened) == ["clinical.tsv", "expression.tsv", "samples.tsv"]


@pytest.mark.parametrize(
    "column",
    [{"is_tumor": [1, 1, 0]}, {"is_normal": [False, False, True]}, {"type": ["Tumor", "Tumor", "Mucosa"]},
     {"x": ["tumor", "tumor", "tumor-free margin"]}],
)  # fmt: skip
def test_the_opposite_of_a_tumour_is_put_to_the_user(files, column):
    given = files(expression=logs(), samples=sheet(**column))
    assert list(read(**given, **advice(read(**given)[1]))[0].normals) == NAMES[2::3]


@pytest.mark.parametrize("forms", [("LUAD_{}", "Adj_{}"), ("P{}_tumor", "P{}_blood")])
def test_a_second_series_of_the_same_numbers_is_put_to_the_user(files, forms):
    given = files(expression=(table := logs([form.format(i) for form in forms for i in range(18)])))
    np.testing.assert_array_equal(read(**given, **advice(read(**given)[1]))[0].normals, table.iloc[:, 18:])


def test_types_in_bare_digits_are_refused_until_the_normal_one_is_named(files):
    given = files(expression=logs(), samples=sheet(tumor_normal=[1, 1, 2]))
    assert "`normal_code`" in refusal(read, **given)
    assert list(read(**given, normal_code="2")[0].normals) == NAMES[2::3]


def test_unknown_tissues_that_shape_the_data_are_not_passed_as_biology(files):
    table = logs() + np.outer(np.random.default_rng(1).normal(size=80), np.resize([0, 0, 1], 36))
    cautions = read(**files(expression=table, samples=sheet(tissue=["GBM", "GBM", "cortex"])))[1]
    assert "tissue explains" in cautions and "`sample_type_column`" in cautions


@pytest.mark.parametrize(("usual", "rare"), [("", ["swap", "low, degraded"]), ("good", ["poor"]), (0, [1])])
def test_a_rare_mark_under_any_name_is_put_to_the_user(files, usual, rare):
    given = files(expression=logs(), samples=sheet(x=[usual] * 30 + rare * 6, excluded=[1] + [0] * 35))
    assert list(read(**given, **advice(read(**given)[1]))[0].expression) == NAMES[1:30]


def test_linear_values_under_fifty_are_not_taken_for_logarithms_in_silence(files):
    linear = 2 ** (logs() + 8 * (np.arange(80) < 2)[:, None])
    tpm = read(**files(expression=1e6 * linear / linear.sum()))[0].expression
    assert_frame_equal(read(**files(expression=linear / linear.sum()))[0].expression, tpm)
    given = files(expression=(small := 40 * linear / linear.max(axis=None)))
    np.testing.assert_allclose(read(**given, **advice(read(**given)[1]))[0].expression, np.log2(small + 1))


def test_a_choice_between_a_patients_tumours_by_name_alone_is_put_to_the_user(files):
    given = files(expression=logs(), samples=sheet(patient=np.arange(36) // 2, when=["post", "pre"]))
    assert list(read(**given, **advice(read(**given)[1]))[0].expression) == NAMES[1::2]


def test_what_all_names_share_is_no_part_of_an_id():
    assert preprocess.match_patients(["bam/7.sorted.bam", "bam/17.sorted.bam"], ["17", "7"])["bam/7.sorted.bam"] == "7"
    assert preprocess.match_patients(["P10T", "P20T"], ["P10", "P20"]) == {"P10T": "P10", "P20T": "P20"}


def parameters(given):
    """The arguments of `Inputs` that cohort.yaml holds, and its text."""
    inputs = Inputs(**given)
    text = claims.course.parameter_file(inputs, next(iter(inputs.cohorts().values())))
    written = yaml.safe_load(text)
    chosen = written.pop("settings")
    return written | chosen, text


@pytest.mark.slow
@pytest.mark.parametrize(
    "matrix",
    ["floor-is-not-zero/toil_tpm.tsv", "zero-means-missing/lfq.tsv", "several-columns-a-sample/count_and_fpkm.tsv"],
)
def test_the_written_guesses_give_the_same_matrix(matrix):
    written = parameters({"expression": MEANING / matrix})[0]
    assert_frame_equal(read(**written)[0].expression, read(expression=MEANING / matrix)[0].expression)


@pytest.mark.slow
def test_the_written_guesses_give_the_same_cohort_and_one_line_corrects_them(files):
    odd = "run: #1, 'no' = [x]"
    outcomes = sheet(futime=np.linspace(1, 9, 36), fustat=[0, 1], PFS_MONTHS=[20], PFS_STATUS=[1])
    given = files(expression=logs(), samples=sheet(**MEANINGFUL, **{odd: ["a", "b"]}), clinical=outcomes)
    (written, text), first = parameters(given), read(**given)[0]
    assert_frame_equal((again := read(**written)[0]).expression, first.expression)
    assert_frame_equal(again.clinical, first.clinical)
    assert odd in written["technical_columns"] and "time_unit: years" in text
    assert read(**written | {"clinical.time_unit": "months"})[0].clinical["time"].max() < 9 * 31
    assert preprocess.roles(read(**written | {"biological_columns": ["plate"]})[0].samples)["plate"] == "biological"


def test_the_written_guesses_serve_a_notebook_that_takes_no_clinical_table(files):
    written = parameters(files(expression=logs(), clinical=sheet(time=[400], event=[1], plate=["a", "b"])))[0]
    assert written["technical_columns"] == ["plate"]
    assert_frame_equal(read(**written | {"clinical": ""})[0].expression, logs())


def test_a_treatment_in_a_clinical_table_raises_no_question(files):
    clinical = sheet(time=[400], event=[1], chemotherapy=["yes"] * 4 + ["no"] * 32)
    assert read(**files(expression=logs(), clinical=clinical))[1] == ""


@pytest.mark.parametrize(
    ("name", "usual", "count"), [("status", "ok", 4), ("status", "enrolled", 4), ("consent", "OK", 20)]
)
@pytest.mark.parametrize("outcomes", [{}, {"time": [400], "event": [0, 1]}])
def test_a_status_that_is_no_outcome_is_put_to_the_user(files, name, usual, count, outcomes):
    table = sheet(**outcomes, **{name: ["withdrawn"] * count + [usual] * (36 - count)})
    given = files(expression=logs(), **{"clinical" if outcomes else "samples": table})
    assert list(read(**given, **advice(read(**given)[1]))[0].expression) == NAMES[count:]


@pytest.mark.parametrize("span", [60, 90_000])
@pytest.mark.parametrize("twice", [0, 2])
def test_numbers_with_gaps_that_pair_the_normals_are_remarked_on(files, span, twice):
    ids = 100 + np.random.default_rng(0).choice(span, 26 - twice, replace=False)
    table = sheet(kind=["Tumor"] * 26 + ["Normal"] * 10, x=[*ids, *ids[:twice], *ids[5:15]])
    given = files(expression=logs(), samples=table)
    assert "patient_column" in read(**given)[1]
    assert list(read(**given, patient_column="x")[0].normals) == NAMES[5:15]


@pytest.mark.parametrize("ids", [100 + 3 * np.arange(28), 1000 + np.arange(28) ** 3])
def test_numbers_with_gaps_that_a_few_samples_share_are_put_to_the_user(files, ids):
    given = files(expression=logs(), samples=sheet(x=ids))
    assert list(read(**given, **advice(read(**given)[1]))[0].expression) == NAMES[:28]


def test_measurements_and_true_statuses_raise_no_question():
    for rng in map(np.random.default_rng, range(20)):
        numbers = {"a": rng.integers(30, 80, 36), "b": rng.integers(1, 3000, 36), "c": 5 * rng.poisson(14, 36)}
        table = sheet(**numbers, status=["alive"] * 5 + ["dead"], sample_type=["tumour"] * 26 + ["normal"] * 10)
        changes = preprocess.choose_samples(NAMES, [table.set_index("sample")])[1]
        assert not [change.text for change in changes if change.caution]
