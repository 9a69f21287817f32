"""Fit the model of recurring programmes to the pinned TCGA cohorts: `python data/build/programmes.py`.

Each label is model-labelled: it was given after reading the genes of the programmes that matched between cohorts. Its
markers only say which programme is meant. The genes that are written out are those that the search finds.
"""

from unittest import mock

import numpy as np
import pandas as pd

from omicslib import attractors, datasets, preprocess
from omicslib.base.folders import bundled
from omicslib.genome import human_genes

HALVED, WHOLE = ["LUAD", "COADREAD", "BRCA"], ["GBM", "KICH", "BRCA-GDC"]
GENES, LEADING = 8000, 30
MARKERS = {
    "mitosis": "TPX2 BUB1 KIF4A CENPA",
    "fibroblasts and collagen": "COL3A1 COL5A2 COL1A2 COL6A3",
    "leukocytes": "CD53 NCKAP1L PTPRC EVI2B",
    "T cells": "CD2 CD3E CD247 CD3D",
    "B cells": "MS4A1 BLK CD79B CD19",
    "plasma cells": "FCRL5 TNFRSF17 POU2AF1 MZB1",
    "macrophages": "LAIR1 TYROBP C1QC FCER1G",
    "neutrophils": "S100A8 S100A9 FPR2 CSF3R",
    "mast cells": "CPA3 MS4A2 TPSAB1 TPSB2",
    "dendritic cells": "CD1A CD1E CD1C CD207",
    "red blood cells": "HBB HBA1 HBA2",
    "endothelium": "TIE1 CDH5 ARHGEF15 MYCT1",
    "smooth muscle": "CNN1 TAGLN ACTA2 LMOD1",
    "skeletal muscle": "CKM TNNI2 NEB TNNC2",
    "adipocytes": "ADIPOQ PLIN1 AQP7 TRARG1",
    "interferon response": "OAS2 RSAD2 IFIT1 IFIT3",
    "immediate-early genes": "FOS FOSB EGR1 ZFP36",
    "hypoxia": "NDRG1 EGLN3 PPFIA4 PDK1",
    "amino-acid starvation": "ASNS PSAT1 CHAC1 TRIB3",
    "cholesterol synthesis": "HMGCS1 MSMO1 DHCR7 SQLE",
    "NRF2 targets": "AKR1C1 AKR1C2 SRXN1 OSGIN1",
    "p53 targets": "ZMAT3 EDA2R SPATA18 DDB2",
    "WNT targets": "NKD1 NOTUM AXIN2 APCDD1",
    "MAPK targets": "DUSP6 SPRY4 ETV4 ETV5",
    "BMP targets": "ID1 ID2 ID3 ID4",
    "ribosomal proteins": "RPS3A RPS21 RPL27 RPS18",
    "histones": "H2BC4 H1-2 H4C8 H2AC6",
    "ciliated cells": "CFAP52 DNAH9 DNAI1 RSPH1 SPEF1 DNAAF1",
    "neuroendocrine cells": "CHRNB2 RUNDC3A SYP UNC13A",
    "ASCL1 lineage": "ASCL1 RET MTMR7 SCN3A",
    "alveolar cells": "SFTPC LGI3 AGER CLDN18",
    "surfactant and NKX2-1": "NAPSA SFTA3 C16orf89 SFTPB",
    "basal keratins": "KRT5 KRT6B KRT14 KRT17",
    "goblet cells": "FCGBP SPINK4 MUC2 REP15",
    "enterocytes": "SLC23A1 CYP4F2 SLC39A5 PDZK1",
    "oestrogen receptor": "ESR1 FOXA1 GATA3 AGR3",
    "oestrogen targets": "PGR GREB1 SUSD3 PREX1",
    "ERBB2 amplicon": "ERBB2 GRB7 MIEN1 STARD3",
    "8q24.3 amplicon": "SCRIB TONSL ADCK5 BOP1",
}


def searches() -> list[attractors.Programmes]:
    """The programmes of each cohort, or of each half of a large one, under today's symbols."""
    found, ids = [], human_genes()
    for name in HALVED + WHOLE:
        (cohort,) = datasets.attractor_cohorts(datasets.Inputs("paper"), name).values()
        x = cohort.expression.rename(index=ids.translate(cohort.expression.index, ids.table["symbol"]))
        side = np.random.default_rng(0).permutation(x.shape[1]) % (2 if name in HALVED else 1)
        for part in np.unique(side):
            variable = preprocess.most_variable(x.loc[:, side == part], GENES)
            found.append(attractors.programmes(variable, cohort.samples).biological)
    return found


def consensus(markers: set[str], found: list[attractors.Programmes]) -> list[object]:
    """In how many searches half of the markers lead a programme, and the genes that belong to it in two or more."""
    forms = []
    for each in found:
        best = max(each.attractors.values(), key=lambda a: len(markers.intersection(a.seeds[:15])))
        if len(markers.intersection(best.seeds[:15])) >= 2:
            forms.append(best.mi[best.seeds[:50]] / best.mi.iloc[0])
    table = pd.concat(forms, axis=1) if forms else pd.DataFrame()
    genes = table[table.count(axis=1) >= 2].sum(axis=1).nlargest(LEADING).index
    return [len(forms), " ".join(genes)]


def main() -> None:
    # The model that is being replaced must not decide which programmes are listed.
    with mock.patch("omicslib.attractors.matching.recurring_programmes", dict):
        found = searches()
    rows = {name: consensus(set(markers.split()), found) for name, markers in MARKERS.items()}
    model = pd.DataFrame(rows, ["searches", "genes"]).T.rename_axis("name")
    header = (
        "# Programmes that recur in TCGA cohorts, fitted by data/build/programmes.py. The names are model-labelled.\n"
    )
    text = model[model["searches"] >= 2].sort_values("searches", ascending=False, kind="stable").to_csv(sep="\t")
    (bundled("data/models") / "programmes.tsv").write_text(header + text)


if __name__ == "__main__":
    main()
