"""Breast cancer on microarrays, with outcomes: METABRIC's two gene panels, and extracts of three series."""

import pandas as pd

from omicslib.base.folders import bundled
from omicslib.datasets.sources.annotations import gene_ids, symbols
from omicslib.datasets.sources.downloads import fetch, one_of, read_r
from omicslib.settings import ENDPOINTS

__all__ = ["BREAST_ARRAYS", "breast_array", "metabric", "metabric_clinical", "metabric_copy_number"]

BREAST_ARRAYS = ("GSE2034", "VDX", "NKI")


def metabric(part: str = "discovery") -> pd.DataFrame:
    """Expression z-scores, symbols x patients, of "discovery", "validation" or "amplicons" (see data/README.md)."""
    part = one_of(part, ("discovery", "validation", "amplicons"), "part of METABRIC named")
    classifier = _by_gene("Exp")
    if part == "amplicons":
        return classifier
    table = read_r("metabric/data_processed.rds")
    panel = table.set_axis(list(map(str, table.columns)), axis=1).loc[:, "brca1":"ugt2b7"].astype(float).T
    panel = panel.set_axis([f"MB-{number:04.0f}" for number in table["patient_id"]], axis=1)
    panel = current_symbols(panel.set_axis(panel.index.str.upper()))
    discovery = panel.columns.isin(classifier.columns)
    if part == "validation":
        return panel.loc[:, ~discovery]
    return pd.concat([panel.loc[:, discovery], classifier.drop(panel.index, errors="ignore")], join="inner")


def metabric_copy_number() -> pd.DataFrame:
    """Copy number as log2 ratios, for the genes and tumours of `metabric("amplicons")`."""
    return _by_gene("CN")


def metabric_clinical(endpoint: str = "DSS", later: bool = False) -> pd.DataFrame:
    """Outcomes and covariates by patient, from cBioPortal; but "DSS" is the attractor paper's own, unless `later`."""
    code = one_of(endpoint, ("DSS", "OS", "RFS"), "`endpoint` in METABRIC named")
    patients = pd.read_csv(fetch("metabric/data_clinical_patient.csv"), index_col="PATIENT_ID")
    tumours = pd.read_csv(fetch("metabric/data_clinical_sample.csv"), index_col="PATIENT_ID")
    if code == "DSS" and later:
        status = patients["VITAL_STATUS"].dropna()
        time, event = patients["OS_MONTHS"] * 365.25 / 12, status == "Died of Disease"
    elif code == "DSS":
        outcome = read_r("metabric/metabric.surv.ds.rdata")["surv.ds"].to_pandas().rename(index=str)
        time, event = outcome.iloc[:, 0], outcome.iloc[:, 1]
    else:
        time, event = patients[f"{code}_MONTHS"] * 365.25 / 12, patients[f"{code}_STATUS"].str[0].astype(float)
    columns = {
        "time": time,
        "event": event,
        "age": patients["AGE_AT_DIAGNOSIS"],
        "grade": tumours["GRADE"],
        "er": patients["ER_IHC"].map({"Positve": True, "Negative": False}),  # the file's spelling
        "nodes": patients["LYMPH_NODES_EXAMINED_POSITIVE"],
        "size": tumours["TUMOR_SIZE"],
        "pam50": patients["CLAUDIN_SUBTYPE"],
    }
    return _outcomes(pd.DataFrame(columns), ENDPOINTS[code])


def _outcomes(table: pd.DataFrame, endpoint: str) -> pd.DataFrame:
    table = table.dropna(subset=["time", "event"]).astype({"event": bool, "er": "boolean"})
    table.attrs["endpoint"] = endpoint
    return table.rename(index=str).rename_axis("patient")


def _by_gene(kind: str) -> pd.DataFrame:
    probes = read_r(f"metabric/train.{kind}.rda")[f"train.{kind}"].to_pandas()
    genes = read_r("metabric/Map.Exp.rda")["Map.Exp"].set_index("Probe_ID")["Gene_symbol"].astype(str)
    table = probes.groupby(probes.index.map(genes)).mean()
    return current_symbols(table.set_axis([str(name).replace(".", "-") for name in table.columns], axis=1))


def current_symbols(table: pd.DataFrame) -> pd.DataFrame:
    """A table by gene under the gene table's symbols. No two rows get the same one."""
    return table.rename(index=gene_ids().translate(table.index, gene_ids().table["symbol"])).rename_axis("gene")


def breast_array(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Log2 expression (symbols x patients) and outcomes of one of `BREAST_ARRAYS` (see data/README.md)."""
    name = one_of(name, BREAST_ARRAYS, "breast series named")
    key = "nkis" if name == "NKI" else "vdxs"
    objects = read_r(f"breast-arrays/{key}.rda")
    entrez = objects[f"annot.{key}"]["EntrezGene.ID"].dropna().astype(int).astype(str)
    genes = entrez.map(symbols(entrez)).dropna().to_dict()
    if name == "GSE2034":
        probes, clinical = read_r("cafr/brca.pbs.rda")["brca.pbs"].to_pandas(), _relapses()
        genes |= named_probes("mesenchymal", "lymphocyte")  # which genefu's annotation lacks
    else:
        probes, clinical = objects[f"data.{key}"].to_pandas().T, _metastases(objects[f"demo.{key}"])
    if name == "NKI":
        probes = probes * 3.321928  # from log10 ratios
    expression = probes.groupby(probes.index.map(genes)).mean().rename(columns=str)
    return expression.rename_axis(index="gene", columns=None), clinical


def named_probes(*attractors: str) -> dict[str, str]:
    """The gene of each HG-U133A probe set that measures a top gene of these attractors. It is model-labelled."""
    table = pd.read_table(bundled("data/example/attractors/probes.tsv"), comment="#", index_col=0)
    return table["gene"][table["attractor"].isin(attractors)].to_dict()


def _relapses() -> pd.DataFrame:
    rows = read_r("breast-arrays/GSE2034.rda")["GSE2034"].set_index("GEO.asscession.number")
    days = rows["months.to.relapse.or.last.followup"].astype(float) * 365.25 / 12
    table = pd.DataFrame({"time": days, "event": rows["relapse"], "er": rows["ER.Status"] == "ER+", "nodes": 0.0})
    return _outcomes(table.set_axis(list(table.index)), ENDPOINTS["RFS"])


def _metastases(rows: pd.DataFrame) -> pd.DataFrame:
    names = {"t.dmfs": "time", "e.dmfs": "event", "age": "age", "grade": "grade", "er": "er", "node": "nodes"}
    table = rows[list(names)].astype(float).set_axis(list(names.values()), axis=1)
    if "NKI" in set(rows["dataset"]):  # in centimetres; the other series has size classes
        table["size"] = 10 * rows["size"].astype(float)
    return _outcomes(table, ENDPOINTS["DMFS"])
