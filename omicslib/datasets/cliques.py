"""What the clique paper prints, and the gene sets on which its analysis is repeated."""

import contextlib
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from omicslib.base.folders import bundled
from omicslib.datasets.inputs import Inputs
from omicslib.datasets.sources import annotations, example
from omicslib.errors import InputError

__all__ = ["beside_published", "published_cliques", "published_modules", "term_collections"]

GO_DOMAINS = {"cellular_component": "GO component", "molecular_function": "GO function"}


def published_cliques(cohort: str) -> dict[str, Any]:
    """The numbers and lists that the paper prints for BRCA (or BRCA-GDC), COADREAD or GBM; `{}` for another cohort."""
    printed = tomllib.loads(bundled("data/example/cliques/published.toml").read_text(encoding="utf-8"))
    return printed.get(cohort.upper().removesuffix("-GDC"), {})


def published_modules(cohort: str) -> dict[str, set[str]]:
    """The genes of the paper's Tables 2, 3 and 5, as the sets of `Modules.gene_sets`; `{}` for another cohort."""
    if not (paper := published_cliques(cohort)):
        return {}
    pair = {*paper["clique_1"], *paper["clique_2"]}
    sets = {"maximal": set(paper["maximal"]), "pair": pair, "chains": set(paper["chains"])}
    return sets | {"key genes": set().union(*sets.values())}


def beside_published(rows: Mapping[Any, Mapping[str, Any]], columns: Sequence[str] = ()) -> pd.DataFrame:
    """Our `rows` by cohort, each above the paper's. A list of genes has its `count`, and those that the other lacks."""
    table = []
    for key, ours in rows.items():
        cohort, rank = key if isinstance(key, tuple) else (key, 0)
        paper = published_cliques(cohort)
        paper = paper["table_4"][rank - 1] if paper and rank else paper
        lists = [name for name in columns or ours if isinstance(ours[name], list | tuple | set)]
        for source, row, other in [("ours", ours, paper), ("paper", paper, ours)][: 1 + bool(paper)]:
            cells = {name: row.get(name, "") for name in columns or ours}
            cells |= {name: ", ".join(sorted(map(str, row[name]))) for name in lists}
            own, theirs = ({str(gene) for name in lists for gene in side.get(name, ())} for side in (row, other))
            cells |= {"count": len(own)} if lists else {}
            cells |= {"not in the other row": ", ".join(sorted(own - theirs))} if lists and paper else {}
            table.append({"cohort": f"{cohort}, chain {rank}" if rank else cohort, "source": source} | cells)
    names = list(dict.fromkeys(name for row in table for name in row)) or ["cohort", "source"]
    return pd.DataFrame([[row.get(name, "") for name in names] for row in table], columns=names, dtype=object)


def term_collections(inputs: Inputs, genes: Iterable[str]) -> dict[str, dict[str, set[str]]]:
    """By collection, and cut to `genes`: the user's `gene_sets`, or GO; on the papers' data, pathways of 2016 too."""
    measured = list(genes)
    if inputs.paths("gene_sets") or inputs.data != "paper":
        sets = inputs.gene_sets(measured)
        return {"gene sets" if inputs.paths("gene_sets") else "GO process": sets} if sets else {}
    pid = annotations.pathways_or_terms("pid")
    sources = {"Reactome": annotations.gene_sets("reactome"), "PID": pid, "KEGG": annotations.gene_sets("kegg")}
    public = {"pathways": {f"{name} ({source})": sets[name] for source, sets in sources.items() for name in sets}}
    public["GO process"] = example.go_processes()  # a term holds the genes of its descendants too, as in BiNGO
    for domain, label in GO_DOMAINS.items():  # of these, only direct annotations are available
        public[label] = annotations.pathways_or_terms(domain)
    found: dict[str, str] = {}
    with contextlib.suppress(InputError):  # no gene in common, as for another species
        names = {gene for sets in public.values() for members in sets.values() for gene in members}
        found = inputs.translate(sorted(names), measured, "Pathways and GO")
    cut = {
        label: {name: kept for name in sets if (kept := {found[gene] for gene in sets[name] if gene in found})}
        for label, sets in public.items()
    }
    return {label: sets for label, sets in cut.items() if sets}
