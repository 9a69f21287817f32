"""Networks, as edge lists, SIF, adjacency matrices or GraphML."""

import re
from collections.abc import Iterable
from io import BytesIO
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicslib.base import vocabulary as words
from omicslib.base.vocabulary import key
from omicslib.errors import a_few
from omicslib.genome import are_samples, share_of_genes
from omicslib.io import _files
from omicslib.io._cells import gene_name, heads, is_missing, is_number, look_like_genes, shape
from omicslib.io._sheet import Sheet, load
from omicslib.io.expression import read_matrix
from omicslib.io.tables import prepared, read_table
from omicslib.network import Network
from omicslib.settings import advice

__all__ = ["read_network", "write_network"]


def read_network(path: str | Path, directed: bool = False, **settings: Any) -> Network:
    """The edges, without repeats, self-loops or weights.

    Reads edge lists, the exports of STRING (cut at `min_score`), BioGRID, OmniPath, SIGNOR and Reactome FI, SIF,
    GraphML and 0/1 adjacency matrices. If `directed`, an edge runs from its first gene to its second, unless a column
    says otherwise; one that has no direction, as in STRING, runs both ways.
    """
    suffixes = [suffix.lower() for suffix in Path(path).suffixes]
    if ".graphml" in suffixes or ".xml" in suffixes:
        sheet = Sheet(_files.existing(path), settings)
        return sheet.hand_over(_read_graphml(sheet, directed))
    return load(path, lambda sheet: _parse(sheet, directed, ".sif" in suffixes), settings, ragged=".sif" in suffixes)


def write_network(network: Network, path: str | Path) -> None:
    """Write GraphML, which Cytoscape, Gephi and `read_network` open. Genes that have no edge are kept."""
    import networkx as nx

    graph = network.to_networkx()
    nx.set_node_attributes(graph, {gene: str(gene) for gene in graph}, "name")  # the label that Cytoscape shows
    nx.write_graphml(graph, prepared(path))


def _parse(sheet: Sheet, directed: bool, sif: bool) -> Network:
    if sheet.cells(0)[0].startswith(("<?xml", "<graphml")):
        return _read_graphml(sheet, directed)
    top = list(dict.fromkeys(tuple(cells[:3]) for cells in sheet.top()))
    if sheet.find_header(lambda keys: bool(_ends(keys, top))):
        return _read_edge_table(sheet, *_ends(sheet.keys, top), directed=directed)
    triples = [cells for cells in top if len(cells) == 3]
    # A line of SIF has a relation that Cytoscape names, or words between two symbols.
    worded = [a.isupper() and b.isupper() and re.fullmatch("[a-z _-]{2,}", middle) for a, middle, b in triples]
    related = [word or words.RELATION.fullmatch(cells[1]) for word, cells in zip(worded, triples, strict=True)]
    if sif or (2 * len(triples) > len(top) and all(related[len(triples) > 1 :])):
        return _read_sif(sheet, directed)
    sheet.skip_titles(needed=2)
    across, down = sheet.cells(0), {row.split("\t", 1)[0].strip() for row in sheet.rows[1:]}
    if len(down) > 1 and down in (set(across), set(across[1:])) and all(map(is_number, sheet.cells(1)[1:])):
        return _read_adjacency(sheet, across[-len(down) :], directed)
    _take_unknown_header(sheet)
    if all(len(cells) > 2 and is_number(cells[2]) for cells in sheet.top()):
        _cut_at_score(sheet, 2)
    ways = [_way(row.rsplit("\t", 1)[-1].strip()) if row.count("\t") > 1 else ">" for row in sheet.rows]
    return _build(sheet, zip(sheet.column(0), sheet.column(1), ways, strict=True), directed)


def _read_edge_table(sheet: Sheet, *ends: int, directed: bool) -> Network:
    keys = {i: name for i, name in enumerate(sheet.keys) if i not in {*ends, *sheet.ignored()}}

    def named(pattern: str) -> list[int]:
        return [i for i in keys if re.search(pattern, keys[i])]

    if organisms := [sheet.column(i) for i in named("^(organism(id)?|taxid)interactor[ab]$")]:
        usual = pd.Series(organisms[0]).mode()[0]  # BioGRID adds edges to other organisms, with the same symbols
        sheet.keep((pd.DataFrame(organisms[:2]) == usual).all(), f"Edges outside the organism {usual}")
    typed = named("type([ab12]|source|target)$|([ab12]|source|target)type$")  # as SIGNOR has
    for i in [i for i in typed if {"protein", "gene"} & set(map(key, set(sheet.column(i))))]:
        are_genes = [bool(re.fullmatch(r"protein|gene|\w*rna|", key(cell))) for cell in sheet.column(i)]
        sheet.keep(are_genes, f"Edges whose {sheet.header[i]} is no gene, but a drug, complex or phenotype")
    sheet.keep(["COMPLEX:" not in row for row in sheet.rows], "Edges of protein complexes, which are not genes")
    names = ["^(combined)?score", "score|weight|confid", *["^(?!.*(direct|sign|effect|type))"] * (len(keys) == 1)]
    if scores := [i for name in names for i in named(name) if any(is_number(x) for x in sheet.column(i)[:20])][:1]:
        _cut_at_score(sheet, scores[0])
    elif "min_score" in sheet.settings:
        sheet.caution("`min_score` cuts nothing, since no column is called a score, weight or confidence")
    drawn = [i for i in keys if re.fullmatch(r"[<|]?-+[>|]|[<|]-+", sheet.rows[0].split("\t")[i])]
    flags, arrows = named("^(isdirected|directed|isdirectional)$"), named("^direction$") + drawn
    ways = pd.Series("<>" if set(sheet.keys) & set(words.WITHOUT_DIRECTION) else ">", range(len(sheet.rows)))
    for i in (telling := [*arrows, *flags, *named("^((interaction|edge)(type)?|type|relation)$")][:1]):
        cells = pd.Series(sheet.column(i), dtype=object).str.lower()
        if i in arrows and (odd := set(cells[~cells.str.fullmatch(r"[<|]?-*[>|]?|(un)?directed|up|down")])):
            way_on = f"to do without them, {advice(ignore_columns=sheet.header[i])}"
            raise sheet.error(f"the directions {a_few(sorted(odd))} are not ->, <- or -; {way_on}")
        said = np.where(cells.isin(["1", "1.0", "t", "true", "yes"]), ">", "<>") if i in flags else cells.map(_way)
        ways = ways.mask((said != ">") | (i in arrows + flags), said)
    sheet.account([*ends, *typed, *scores, *telling])
    return _build(sheet, zip(*map(sheet.column, ends), ways, strict=True), directed)


def _cut_at_score(sheet: Sheet, column: int) -> None:
    """Keep the edges of at least `min_score`. By default those are STRING's of high confidence, or all but 0."""
    given = str(sheet.settings.get("min_score", ""))
    if given and not is_number(given):
        raise sheet.error(f"`min_score` is {given}; it takes a number")
    scores = sheet.numbers(column)
    # STRING lists scores from 150 to 999 in its downloads, and as fractions on its site. Either form is taken.
    string = np.isin(scores, range(150, 1001)).all() or bool({"combinedscore", "stringida"} & set(sheet.keys))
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


def _ends(keys: list[str], top: list[tuple[str, ...]]) -> list[int]:
    """The two columns of a header that hold the genes. ID1 and ID2, or GENE1 and GENE2, may themselves be genes."""
    for first, second in (pair for pair in words.ENDS if pair[0] in keys and pair[1] in keys):
        shapes = {shape(name) for cells in top for name in cells if key(name) == first}
        alike = sum(shape(name) in shapes for cells in top for name in cells) > 2
        is_edge = first.endswith("1") and (alike or "ID0" in shapes or any(map(str.isdecimal, keys)))
        return [] if is_edge else [keys.index(first), keys.index(second)]
    return []


def _read_sif(sheet: Sheet, directed: bool) -> Network:
    """A line is a gene, a relation and any number of targets, or a gene alone."""
    lines = [[source, *filter(None, rest)] for source, *rest in sheet.table()]
    if 2 in (widths := list(map(len, lines))):
        raise sheet.error("a line of SIF has no target after its relation; is the file truncated?", widths.index(2))
    start = next((row for row, cells in enumerate(lines) if len(cells) > 1 or " " not in cells[0]), 0)  # below titles
    edges = [(cells[0], target, _way(cells[1])) for cells in lines for target in cells[2:]]
    return _build(sheet, edges, directed, [cells[0] for cells in lines[start:]])


def _read_adjacency(sheet: Sheet, genes: list[str], directed: bool) -> Network:
    sheet.rows[0] = "\t".join(["gene", *genes])
    if not (frame := read_matrix(sheet)[0]).isin([0, 1]).all(axis=None):
        raise sheet.error("this square matrix holds other values than 0 and 1; cut it at a threshold of your choice")
    edges = [(frame.index[row], frame.columns[column], ">") for row, column in np.argwhere(frame.to_numpy())]
    return _build(sheet, edges, directed, frame.index)


def _take_unknown_header(sheet: Sheet) -> None:
    """Check that the first two columns hold the genes, and drop a header of unknown names if there is one."""
    for row in (row for row, text in enumerate(sheet.rows) if "\t" not in text):
        last = "; the file looks truncated" if 0 < row == len(sheet.rows) - 1 else ""
        raise sheet.error(f"an edge needs two genes, but the row has only {sheet.rows[row][:40]!r}{last}", row)
    top, first, second = sheet.top(), sheet.column(0), sheet.column(1)
    if are_samples(first) or are_samples(second):
        raise sheet.error("one of the first two columns holds samples, but an edge joins two genes")
    below, scores = first[1:500] + second[1:500], [cells[2] for cells in top[:2] if len(cells) > 2]
    headings = {name: heads(name, below) for name in (first[0], second[0])}
    plain = all(name not in below and (headings[name] or (name.isalpha() and not name.isupper())) for name in headings)
    titled = len(scores) == 2 and is_number(scores[1]) and not (is_number(scores[0]) or is_missing(scores[0]))
    further = zip_longest(*([x for x in cells[2:] if not is_number(x)] for cells in top), fillvalue="?")
    if (header := titled or (plain and any(headings.values()))) and first[0]:
        sheet.drop_top(1, "Header lines")
    elif header or any(look_like_genes(cells) or set(cells) & set(below) - {"", "?"} for cells in further):
        raise sheet.error("it is unclear which two columns hold the genes; call them `source` and `target`")


def _read_graphml(sheet: Sheet, directed: bool) -> Network:
    import networkx as nx

    content = _files.read_bytes(sheet.path, _files.MAX_XML_BYTES)
    try:
        graph = nx.read_graphml(BytesIO(content))
    except Exception as error:  # networkx passes on whatever the XML parser and its conversions raise
        raise sheet.error(f"this is not GraphML, or it is truncated or damaged ({str(error)[:80]!r})") from None
    names = {node: str(about.get("name", node)) for node, about in graph.nodes(data=True)}  # Cytoscape numbers them
    edges = [(names[source], names[target], ">" if graph.is_directed() else "<>") for source, target in graph.edges()]
    return _build(sheet, edges, directed, names.values()) if edges else Network.from_edges([], directed, names.values())


def _build(sheet: Sheet, listed: Iterable[tuple[str, ...]], directed: bool, genes: Iterable[str] = ()) -> Network:
    """The network of some `genes`, and of edges that are each a source, a target and the way between them."""
    edges = pd.DataFrame(list(listed), columns=["source", "target", "way"], dtype=object)
    ways, given = edges.pop("way"), list(pd.unique(edges.to_numpy().ravel()))
    names = [name.removeprefix("entrez gene/locuslink:") for name in given]
    if names and (ids := re.fullmatch(r"(\d+)\.ENS[A-Z]*P\d+", names[0])):  # STRING's symbols are in a second file
        if not (info := sorted(sheet.path.parent.glob(f"{ids[1]}.protein.info*"))):
            raise sheet.error(f"these are STRING's protein ids, not genes: put its {ids[1]}.protein.info beside it")
        sheet.files.append(str(info[0]))
        symbols = dict(read_table(info[0]).iloc[:, :2].fillna("").astype(str).to_numpy())
        names = [symbols.get(name, "") for name in names]
    edges = edges.map(dict(zip(given, sheet.genes(names), strict=True)).get)
    sheet.count(int((~(named := (edges != "").all(axis=1))).sum()), "Edges that lack a gene, left out")
    edges = _turned(sheet, edges[named], ways[named]) if directed else edges[named]
    network = Network.from_edges(edges, directed, filter(None, map(gene_name, genes)))
    if not network.n_edges:
        raise sheet.error("there is no edge between two different genes")
    sheet.count(loops := int((edges["source"] == edges["target"]).sum()), "Self-loops, left out")
    sheet.count(len(edges) - loops - network.n_edges, "Repeats of an edge, left out")
    if "NA" in network.genes:
        sheet.caution("NA is taken as the name of a gene; if it is R's missing value, remove its edges")
    others = [name for name in network.genes if re.fullmatch(r"[A-Za-z][a-z]{6,}|.*[a-z] .*", name)]
    if others and share_of_genes(network.genes) > 0.5:
        sheet.caution(f"{len(others):,} nodes do not look like genes ({a_few(others)}), but no column gives their type")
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
