"""Gathering the notebooks' verdicts, and checking that they cover the papers."""

import re
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from omicslib.base.folders import bundled
from omicslib.errors import InputError
from omicslib.papers import PAPERS, paper_of
from omicslib.report.claims import COLUMNS, VERDICTS, declared


def read_claims(folder: str | Path = "") -> pd.DataFrame:
    """Every `<notebook>/claims.tsv` in a results folder, with `method` and `notebook`; by default the project's own.

    Parameters
    ----------
    folder
        The `--out` folder of a run, of any format.

    Returns
    -------
    A row for each claim. Its `evidence` is the notebook, and the heading in it, where the test is made.
    """
    root = Path(folder).expanduser() if folder else bundled("data/results")
    tables = []
    for path in sorted(root.glob("[!.]*/claims.tsv")):
        try:
            table = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)
        except ValueError as error:
            raise InputError(f"{path}: not a claims table ({str(error).strip()})") from error
        if list(table.columns) in (COLUMNS[:7], COLUMNS[:9]):  # formats 1 and 2
            table = table.reindex(columns=COLUMNS, fill_value="")
        if list(table.columns) != COLUMNS or not table["verdict"].isin(VERDICTS).all():
            raise InputError(f"{path}: not a claims table, whose columns are {', '.join(COLUMNS)}")
        name = path.parent.name
        sections = {claim["claim"]: claim.get("section", "") for claim in declared(name).values()}
        table["evidence"] = [address(name, sections.get(claim, "")) for claim in table["claim"]]
        tables.append(table.assign(method=paper.title if (paper := paper_of(name)) else name, notebook=name))
    if not any(len(table) for table in tables):
        raise InputError(f"{root}: no folder in it has claims in a claims.tsv; give the `--out` folder of a run")
    return pd.concat(tables, ignore_index=True)[["method", "notebook", *COLUMNS, "evidence"]]


def address(notebook: str, section: str) -> str:
    """A link to a heading in a notebook, as Jupyter writes it.

    >>> address("30_clique_modules", "The network (Table 1)")
    '30_clique_modules.ipynb#The-network-%28Table-1%29'
    """
    return f"{notebook}.ipynb#{quote(section.replace(' ', '-'), safe=':,')}".removesuffix("#")


def tally(claims: pd.DataFrame, by: str = "method") -> pd.DataFrame:
    """The number of claims with each verdict, for each method or notebook."""
    counts = pd.crosstab(claims[by], claims["verdict"])
    return counts.reindex(index=claims[by].unique(), columns=VERDICTS, fill_value=0).rename_axis(columns=None)


def central(claims: pd.DataFrame) -> pd.DataFrame:
    """The papers' main conclusions, each with its verdict, the paper's number, ours, and the notebook that tests it."""
    own = claims[claims["weight"] == "central"]
    columns = ["method", "claim", "verdict", "paper", "ours", "data", "notebook"]
    return own[[*columns, "agrees", "result", "control", "after_the_fact", "evidence"]].reset_index(drop=True)


def coverage(claims: pd.DataFrame) -> pd.DataFrame:
    """For each figure and table in the papers' main texts, the number of `claims` that cite it and are `tested`."""
    rows = []
    for paper in PAPERS:
        own = claims[claims["method"] == paper.title]
        cited = own["where"].map(_cited)
        for item in paper.items:
            verdicts = own["verdict"][[item in items for items in cited]]
            rows.append((paper.title, item, len(verdicts), (verdicts != "not testable").sum()))
    return pd.DataFrame(rows, columns=["method", "item", "claims", "tested"])


def _cited(where: str) -> set[str]:
    """The main text's figures and tables that a `where` names.

    >>> sorted(_cited("Figure 2a, b; Tables 1 to 3 and 5; Supplementary Figure 4"))
    ['Figure 2', 'Table 1', 'Table 2', 'Table 3', 'Table 5']
    """
    items = set()
    for kind, numbers in re.findall(r"(?<!Supplementary )(Figure|Table)s? (\d(?:\d|[a-d]\b|, | to | and )*)", where):
        for first, last in re.findall(r"(\d+)(?: to (\d+))?", numbers):
            items |= {f"{kind} {i}" for i in range(int(first), int(last or first) + 1)}
    return items
