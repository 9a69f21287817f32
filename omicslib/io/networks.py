"""Networks, as edge lists, SIF, adjacency matrices or GraphML."""

import re
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicslib.base import vocabulary as words
from omicslib.base.vocabulary import key
from omicslib.errors import a_few
from omicslib.genome import share_of_genes
from omicslib.io import _files, _labels, _numbers
from omicslib.io._matrix import read_matrix
from omicslib.io._sheet import Sheet, load, split
from omicslib.io.tables import read_table
from omicslib.network import Network
from omicslib.settings import advice

__all__ = ["read_network"]


def read_network(path: str | Path, directed: bool = False, **settings: Any) -> Network:
    """The edges, without repeats, self-loops or weights.

    Reads edge lists, the exports of STRING (cut at `min_score`), BioGRID, OmniPath, SIGNOR and Reactome FI, SIF,
    GraphML and 0/1 adjacency matrices. If `directed`, an edge runs from its first gene to its second, unless a column
    says otherwise; one that has no direction, as in STRING, runs both ways.
    """
    suffixes = [suffix.lower() for suffix in Path(path).suffixes]
    if ".graphml" in suffixes or ".xml" in suffixes:
        sheet = Sheet(_files.existing(path), [], "", settings)
        return sheet.hand_over(_read_graphml(sheet, directed))
    return load(path, lambda sheet: _parse(sheet, directed, ".sif" in suffixes), settings, ragged=".sif" in suffixes)


def _parse(sheet: Sheet, directed: bool, sif: bool) -> Network:
    if sheet.cells(0)[0].startswith(("<?xml", "<graphml")):
        return _read_graphml(sheet, directed)
    top = [cells[:3] for cells in dict.fromkeys(map(tuple, sheet.top()))]
    if sheet.find_header(lambda keys: _ends(keys, top) is not None):
        return _read_edge_table(sheet, *(_ends(sheet.keys, top) or (0, 1)), directed)
    if sif or _is_sif(sheet.top()):
        return _read_sif(sheet, directed)
    sheet.skip_titles(needed=2)
    if _is_adjacency(sheet):
        return _read_adjacency(sheet, directed)
    _take_unknown_header(sheet)
    if all(len(cells) > 2 and _numbers.is_number(cells[2]) for cells in sheet.top()):
        _cut_at_score(sheet, 2)
    ways = [_way(row.rsplit("\t", 1)[-1].strip()) if row.count("\t") > 1 else ">" for row in sheet.rows]
    return _build(sheet, *_without_string_ids(sheet, sheet.column(0), sheet.column(1)), directed, ways)


def _read_edge_table(sheet: Sheet, first: int, second: int, directed: bool) -> Network:
    sheet.square(len(sheet.header))
    keys, used = sheet.keys, {first, second}
    free = [i for i in range(len(keys)) if i not in used | sheet.ignored()]
    if ends := [sheet.column(i) for i in free if re.fullmatch("(organism(id)?|taxid)interactor[ab]", keys[i])]:
        organism = pd.Series(ends[0]).mode()[0]  # BioGRID adds edges to other organisms, whose symbols may be the same
        sheet.keep((pd.DataFrame(ends[:2]) == organism).all(), f"Edges outside the organism {organism}")
    typed = [i for i in free if re.search("type([ab12]|source|target)$|([ab12]|source|target)type$", keys[i])]
    for i in [i for i in typed if {"protein", "gene"} & set(map(key, set(sheet.column(i))))]:  # as SIGNOR has
        are_genes = [bool(re.fullmatch(r"protein|gene|\w*rna|", key(cell))) for cell in sheet.column(i)]
        sheet.keep(are_genes, f"Edges whose {sheet.header[i]} is no gene, but a drug, complex or phenotype")
        used.add(i)
    sheet.keep(["COMPLEX:" not in row for row in sheet.rows], "Edges of protein complexes, which are not genes")
    numeric = [i for i in free if any(map(_numbers.is_number, sheet.column(i)[:20]))]
    names = ["^(combined)?score", "score|weight|confid", *["^(?!.*(direct|sign|effect|type))"] * (len(keys) == 3)]
    if scores := [i for name in names for i in numeric if re.search(name, keys[i])]:
        _cut_at_score(sheet, scores[0])
        used.add(scores[0])
    elif "min_score" in sheet.settings:
        sheet.caution("`min_score` cuts nothing, since no column is called a score, weight or confidence")
    ways = pd.Series("<>" if set(keys) & set(words.WITHOUT_DIRECTION) else ">", range(len(sheet.rows)), dtype=object)
    for i in free if sheet.rows else ():
        cells = pd.Series(sheet.column(i)).str.lower()
        if keys[i] in words.IS_DIRECTED:
            ways = cells.isin(["1", "1.0", "t", "true", "yes"]).map({True: ">", False: "<>"})
        elif keys[i] == "direction" or re.fullmatch(r"[<|]?-+[>|]|[<|]-+", cells[0]):
            if unknown := set(cells[~cells.str.fullmatch(r"[<|]?-*[>|]?|(un)?directed|up|down")]):
                way_on = f"to do without them, {advice(ignore_columns=sheet.header[i])}"
                raise sheet.error(f"the directions {a_few(sorted(unknown))} are not ->, <- or -; {way_on}")
            ways = cells.map(_way)
        elif re.fullmatch(r"(interaction|edge)?(type)?|relation", keys[i]) and "direction" not in keys and keys[i]:
            ways[cells.str.fullmatch(words.MUTUAL)] = "<>"
        else:
            continue
        used.add(i)
    sheet.account(used, words.HARMLESS_TO_EDGES)
    return _build(sheet, *_without_string_ids(sheet, sheet.column(first), sheet.column(second)), directed, list(ways))


def _cut_at_score(sheet: Sheet, column: int) -> None:
    """Keep the edges of at least `min_score`. By default those are STRING's of high confidence, or all but 0."""
    given = str(sheet.settings.get("min_score", ""))
    if given and not _numbers.is_number(given):
        raise sheet.error(f"`min_score` is {given}; it takes a number")
    scores = sheet.numbers(column)
    # STRING lists scores from 150 to 999 in its downloads, and as fractions on its site. Either form is taken.
    string = np.isin(scores, range(150, 1000)).all() or bool({"combinedscore", "stringida"} & set(sheet.keys))
    least = float(given.replace(",", ".") or (0.7 if string else "-inf"))
    if string:
        scores, least = scores / (1000 if np.nanmedian(scores) > 1 else 1), least / (1000 if least > 1 else 1)
    if not (kept := scores >= least if given or string else scores != 0).any():
        raise sheet.error(f"no edge has a score of {least:g} or more; `-p min_score 0` keeps them all")
    sheet.keep(kept, f"Edges that score {f'under {least:g}' if given or string else 0} (`min_score` sets the cut)")
    if kept.all() and not (given or string):
        sheet.note("Every row is an edge, whatever its score (`min_score` sets a cut).")


def _way(cell: str) -> str:
    """Which way an edge runs, ">", "<" or "<>", from an arrow as Reactome draws it or from the kind of relation."""
    if arrow := re.fullmatch(r"([<|]?)-+([>|]?)", cell):
        return "<" * bool(arrow[1]) + ">" * bool(arrow[2]) or "<>"
    return "<>" if cell.lower() == "undirected" or words.MUTUAL.fullmatch(cell.lower()) else ">"


def _without_string_ids(sheet: Sheet, *ends: list[str]) -> tuple[list[str], list[str]]:
    """STRING's download names proteins by ids, whose symbols are in a second file."""
    if not (ends[0] and (found := re.fullmatch(r"(\d+)\.ENS[A-Z]*P\d+", ends[0][0]))):
        return ends[0], ends[1]
    if not (info := next(iter(sorted(sheet.path.parent.glob(f"{found[1]}.protein.info*"))), None)):
        raise sheet.error(
            f"these are STRING's protein ids, not genes: put its {found[1]}.protein.info beside this file"
        )
    table = read_table(info)
    sheet.files.append(str(info))
    symbols = dict(zip(table.iloc[:, 0], table.iloc[:, 1].fillna("").astype(str), strict=True))
    return [symbols.get(name, "") for name in ends[0]], [symbols.get(name, "") for name in ends[1]]


def _ends(keys: list[str], top: list[tuple[str, ...]]) -> tuple[int, int] | None:
    """The columns of a header that hold the genes. ID1 and ID2, or GENE1 and GENE2, may themselves be genes."""
    for first, second in words.ENDS:
        if first in keys and second in keys:
            shapes = {_labels.shape(name) for cells in top for name in cells if key(name) == first}
            alike = sum(_labels.shape(name) in shapes for cells in top for name in cells) > 2
            is_edge = first.endswith("1") and (alike or "ID0" in shapes or any(map(str.isdecimal, keys)))
            return None if is_edge else (keys.index(first), keys.index(second))
    return None


def _is_sif(top: list[list[str]]) -> bool:
    """Whether the second column holds relations: those that Cytoscape names, or words between two symbols."""
    edges = [cells for cells in top if len(cells) > 2]
    related = [
        words.RELATION.fullmatch(relation)
        or (re.fullmatch("[a-z _-]{2,}", relation) and source.isupper() and target.isupper())
        for source, relation, target, *_ in edges[len(edges) > 1 :]
    ]
    return 2 * len(edges) > len(top) and all(related)


def _read_sif(sheet: Sheet, directed: bool) -> Network:
    """A line is a gene, a relation and any number of targets, or a gene alone."""
    sheet.check_words()
    sources, targets, ways, alone = [], [], [], []
    for row, (source, *rest) in enumerate(map(split, sheet.rows)):
        if len(rest) == 1:
            raise sheet.error("a line of SIF needs a target after its gene and relation; is the file truncated?", row)
        ends = [cell for cell in rest[1:] if cell]
        sources += [source] * len(ends)
        targets += ends
        ways += [_way(rest[0]) for _ in ends]
        if not ends and (sources or " " not in source):  # not a title
            alone.append(source)
    return _build(sheet, sources, targets, directed, ways, alone)


def _is_adjacency(sheet: Sheet) -> bool:
    names = sheet.cells(0)
    if (count := len(sheet.rows) - 1) < 2 or len(names) not in (count, count + 1):
        return False
    rows = {_labels.tidy(row.split("\t", 1)[0]) for row in sheet.rows[1:]}
    return set(names[-count:]) == rows and all(map(_numbers.is_number, sheet.cells(1)[1:]))


def _read_adjacency(sheet: Sheet, directed: bool) -> Network:
    sheet.rows[0] = "\t".join(["gene", *sheet.cells(0)[1 - len(sheet.rows) :]])
    frame, _ = read_matrix(sheet)
    if not frame.isin([0, 1]).all(axis=None):
        raise sheet.error("this square matrix holds other values than 0 and 1; cut it at a threshold of your choice")
    rows, columns = np.nonzero(frame.to_numpy())
    sources, targets = list(frame.index[rows]), list(frame.columns[columns])
    return _build(sheet, sources, targets, directed, [">"] * len(rows), frame.index)


def _take_unknown_header(sheet: Sheet) -> None:
    """Check that the first two columns hold the genes, and drop a header of unknown names if there is one."""
    for row, text in enumerate(sheet.rows):
        if "\t" not in text.strip("\t ") and not text.startswith("\t") and not text.endswith("\t"):
            last = "; the file looks truncated" if 0 < row == len(sheet.rows) - 1 else ""
            raise sheet.error(f"an edge needs two genes, but the row has only {text[:40]!r}{last}", row)
    top = sheet.top()
    scored = len(top) > 1 and all(len(cells) > 2 for cells in top[:2]) and _numbers.is_number(top[1][2])
    first, second = sheet.column(0), sheet.column(1)
    below = first[1:500] + second[1:500]
    if _labels.look_like_samples(first) or _labels.look_like_samples(second):
        raise sheet.error("one of the first two columns holds samples, but an edge joins two genes")
    heads = {name: _labels.heads(name, below) for name in (first[0], second[0])}
    plain = all(name not in below and (heads[name] or (name.isalpha() and not name.isupper())) for name in heads)
    titled = scored and not (_numbers.is_number(top[0][2]) or _numbers.is_missing(top[0][2]))
    further = [cell for cells in top for cell in cells[2:] if cell and not _numbers.is_number(cell)]
    if titled or (plain and any(heads.values())):
        if not first[0]:
            raise sheet.error("the first column has no name; call the two columns of genes `source` and `target`", 0)
        sheet.drop_top(1, "Header lines")
    elif _labels.look_like_genes(further) or set(further) & set(below):
        raise sheet.error("more than two columns hold genes; call the two that you mean `source` and `target`")


def _read_graphml(sheet: Sheet, directed: bool) -> Network:
    import networkx as nx

    content = _files.read_bytes(sheet.path, _files.MAX_XML_BYTES)
    try:
        graph = nx.read_graphml(BytesIO(content))
    except Exception as error:  # networkx passes on whatever the XML parser and its conversions raise
        raise sheet.error(f"this is not GraphML, or it is truncated or damaged ({str(error)[:80]!r})") from None
    names = {node: str(about.get("name", node)) for node, about in graph.nodes(data=True)}  # Cytoscape numbers them
    sources, targets = ([names[edge[end]] for edge in graph.edges()] for end in (0, 1))
    if not sources:
        return Network.from_edges([], directed, names.values())
    ways = [">" if graph.is_directed() else "<>"] * len(sources)
    return _build(sheet, sources, targets, directed, ways, names.values())


def _build(
    sheet: Sheet, sources: list[str], targets: list[str], directed: bool, ways: list[str], alone: Iterable[str] = ()
) -> Network:
    names = {name: _labels.gene_name(name.removeprefix("entrez gene/locuslink:")) for name in {*sources, *targets}}
    if wrong := sorted(name for name in names if re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", name)):
        raise sheet.error(f"the columns of the edges hold measurements, not genes: {a_few(wrong)}")
    edges = pd.DataFrame({"source": sources, "target": targets}, dtype=object).apply(lambda ends: ends.map(names))
    sheet.count(int((~(named := (edges != "").all(axis=1))).sum()), "Edges that lack a gene, left out")
    edges = _turned(sheet, edges[named], pd.Series(ways, dtype=object)[named]) if directed else edges[named]
    network = Network.from_edges(edges, directed, filter(None, map(_labels.gene_name, alone)))
    if not network.n_edges:
        raise sheet.error("there is no edge between two different genes")
    loops = int((edges["source"] == edges["target"]).sum())
    sheet.count(loops, "Self-loops, left out")
    sheet.count(len(edges) - loops - network.n_edges, "Repeats of an edge, left out")
    if "NA" in network.genes:
        sheet.caution("NA is taken as the name of a gene; if it is R's missing value, remove its edges")
    others = [name for name in network.genes if re.fullmatch(r"[A-Za-z][a-z]{6,}|.*[a-z] .*", name)]
    if others and share_of_genes(network.genes) > 0.5:
        sheet.caution(f"{len(others):,} nodes do not look like genes ({a_few(others)}), but no column gives their type")
    sheet.warn_of_dates(list(network.genes))
    return network


def _turned(sheet: Sheet, edges: pd.DataFrame, ways: pd.Series) -> pd.DataFrame:
    """Each edge as it runs: forwards, backwards or both."""
    # Programs write each undirected edge in the order of its genes' names, which no real directions follow.
    ends = edges["source"], edges["target"]
    forms = [ends, [names.str.upper() for names in ends], [pd.to_numeric(names, errors="coerce") for names in ends]]
    in_order = any((first <= second).all() or (first >= second).all() for first, second in forms)
    in_order = in_order and len(edges) >= 12 and (ways == ">").all() and len(set(ends[0]) & set(ends[1])) > 2
    if (direction := sheet.choice("direction", "forward", "both")) or in_order:
        ways = pd.Series(">" if direction == "forward" else "<>", ways.index)
    if (both := ways == "<>").any() and not direction:
        cause = "their genes are all in alphabetical order" if in_order else "the source gives them no direction"
        sheet.caution(f"{both.sum():,} of {len(both):,} edges run both ways, since {cause} (`direction` sets it)")
    return pd.concat([edges[ways != "<"], edges[ways != ">"].iloc[:, ::-1].set_axis(edges.columns, axis=1)])
