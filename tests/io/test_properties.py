"""Any table reads back as it was written, and no damage raises anything but InputError."""

import csv
import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from omicslib import InputError, io

INPUTS = Path(__file__).parent / "inputs"
READERS = [getattr(io, name) for name in dir(io) if name.startswith("read_")]
SAMPLES = [path.read_bytes() for path in sorted(INPUTS.rglob("*.*")) if path.suffix != ".md"]

genes = st.from_regex(r"[A-Z]{1,4}[0-9]{1,2}(-AS1| B)?|=A1\+1|<b>", fullmatch=True).filter(lambda name: name != "V1")
samples = st.from_regex(r"s[0-9]{1,3}([ ,;.\"]x)?", fullmatch=True)
dialects = st.fixed_dictionaries(
    {
        "sep": st.sampled_from("\t,; "),
        "lineterminator": st.sampled_from(["\n", "\r\n", "\r"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
        "compression": st.sampled_from([None, "gzip"]),
        "na_rep": st.sampled_from(["NA", "NaN"]),
    }
).map(lambda dialect: dialect | {"decimal": "," if dialect["sep"] == ";" else "."})


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("properties") / "file.txt"


@settings(max_examples=25)
@given(st.data(), st.lists(genes, min_size=1, max_size=5, unique=True), dialects, st.booleans())
def test_expression_reads_back(path, data, names, dialect, turned):
    columns = data.draw(st.lists(samples, min_size=1, max_size=4, unique=True))
    size = len(names) * len(columns)
    values = data.draw(st.lists(st.floats(allow_infinity=False), min_size=size - 1, max_size=size - 1))
    frame = pd.DataFrame(np.reshape([0.5, *values], (len(names), -1)), pd.Index(names, name="gene"), columns)
    (frame.T.rename_axis("patient") if turned else frame).to_csv(path, **dialect)
    assert_frame_equal(io.read_expression(path), frame, check_exact=True)


@settings(max_examples=25)
@given(
    st.dictionaries(samples, st.tuples(st.integers(3, 9000), st.booleans()), min_size=1, max_size=6),
    st.sampled_from([(0, 1), ("Alive", "Dead"), ("0:LIVING", "1:DECEASED"), (False, True)]),
    st.sampled_from([("time", 1), ("OS_MONTHS", 30.4375), ("Survival (years)", 365.25)]),
    dialects,
)
def test_survival_reads_back(path, patients, codes, unit, dialect):
    rows = [(name, (days + 0.01) / unit[1], codes[dead]) for name, (days, dead) in patients.items()]
    pd.DataFrame(rows, columns=["patient", unit[0], "OS_STATUS"]).to_csv(path, index=False, **dialect)
    found = io.read_clinical(path)
    assert {name: (round(time), event) for name, time, event in found.itertuples()} == patients


@settings(max_examples=25)
@given(st.sets(st.tuples(genes, samples), min_size=1, max_size=8), dialects, st.booleans())
def test_aberrations_read_back(path, pairs, dialect, as_matrix):
    frame = pd.DataFrame(sorted(pairs), columns=["gene", "sample"])
    (pd.crosstab(frame["gene"], frame["sample"]) if as_matrix else frame).to_csv(path, index=as_matrix, **dialect)
    found = io.read_aberrations(path).stack()
    assert set(found[found].index) == pairs


@settings(max_examples=25)
@given(st.sets(st.tuples(genes, genes).filter(lambda e: e[0] != e[1]), min_size=1, max_size=8), dialects, st.booleans())
def test_networks_read_back(path, pairs, dialect, header):
    pd.DataFrame(sorted(pairs), columns=["source", "target"]).to_csv(path, index=False, header=header, **dialect)
    assert set(io.read_network(path, directed=True).edges().itertuples(index=False, name=None)) == pairs


@given(st.dictionaries(samples, st.sets(genes, min_size=1, max_size=5), min_size=1, max_size=4))
def test_gene_sets_read_back(path, sets):
    io.write_gene_sets(sets, path.with_suffix(".gmt"))
    assert io.read_gene_sets(path.with_suffix(".gmt")) == sets


@st.composite
def damaged(draw):
    content = draw(st.sampled_from(SAMPLES))
    if draw(st.integers(0, 9)) == 9:
        content = gzip.compress(content, mtime=0)
    marks = st.sampled_from([b"", b"\t", b"\n", b'"', b",", b";", b" ", b"#", b"NA", b"-", b"1e999", b"\t\t\n"])
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        end = start + draw(st.sampled_from([0, 1, 5, 40, 10_000]))
        content = content[:start] + draw(marks | st.binary(max_size=3)) + content[end:]
    return content


@pytest.mark.filterwarnings("ignore::omicslib.errors.InputWarning")
@pytest.mark.slow
@settings(max_examples=200)
@given(damaged() | st.binary(max_size=40) | st.text('ab1.,;\t\n "#', max_size=40).map(str.encode))
def test_damage_gives_a_result_or_one_line_that_names_the_file(path, content):
    path.write_bytes(content)
    for read in READERS:
        try:
            assert read(path) is not None
        except InputError as error:
            assert str(error).startswith(str(path))
            assert "\n" not in str(error)
