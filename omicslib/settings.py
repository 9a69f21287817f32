"""The readers' guesses and the settings that replace them, which Python, the notebooks and the command line share."""

import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

Settings: TypeAlias = Mapping[str, Any]

SETTINGS = {
    "separator": 'What stands between cells: "tab", "space", ",", ";" or any other character',
    "decimal": 'The decimal mark: "." or ","',
    "orientation": 'What a matrix has in its rows: "genes" or "samples"',
    "sheet": "The sheet of a workbook",
    "direction": 'Which way a network\'s edges run: "forward", from the first gene to the second, or "both"',
    "time_column": "The column of follow-up times",
    "time_unit": 'Their unit: "days", "weeks", "months" or "years"',
    "event_column": "The column that says whether the event happened",
    "event_code": "The value in it that means that it did",
    "endpoint": 'Which outcome to use: "OS", "DSS", "PFI", "PFS", "DFS", "RFS" or "DMFS"',
    "patient_column": "The column that names each sample's patient",
    "sample_type_column": 'The column that tells tumours from normal tissue, or "none"',
    "normal_code": "The value in it that means normal tissue",
    "ignore_columns": "Columns to leave out, separated by commas",
    "keep_columns": "Columns of a matrix that are samples, whatever they look like",
    "exclude_column": 'The column that marks the samples to leave out, or "none"; `qc=fail` names the value too',
    "technical_columns": "Annotations that describe how the samples were handled, such as a batch",
    "biological_columns": "Annotations that describe the patients or their tumours",
    "min_score": "The least score of an edge, in a network that has scores",
    "gene_ids": 'What numbers in place of gene names are: "entrez", or "names" to keep them as they are',
    "duplicates": 'What to do with near-duplicate samples: "drop" or "keep"',
    "gene_column": "The column of genes in a table of variants, or the two of a table of fusions",
    "sample_column": "The column that names the samples",
    "keep_rows": 'Which rows of a table of variants count, such as "status=MUT", or several between commas',
    "variant_classes": 'What classes of variants mean, such as "MS=missense, NC=noncoding"',
    "calls": 'What whole numbers by gene and sample are: "counts" of mutations, or "gistic" calls, of which ±2 count',
}

# These name a column of whichever table has it, so they hold for a cohort and not for a file.
COLUMN_SETTINGS = ("patient_column", "sample_type_column", "exclude_column", "technical_columns", "biological_columns")

ENDPOINTS = {
    "OS": "overall survival",
    "DSS": "disease-specific survival",
    "PFI": "progression-free interval",
    "PFS": "progression-free survival",
    "DFI": "disease-free interval",
    "DFS": "disease-free survival",
    "RFS": "relapse-free survival",
    "DMFS": "distant metastasis-free survival",
    "EFS": "event-free survival",
}


class Change(NamedTuple):
    """A sentence for the table of inputs, or none if there is only a guess to record."""

    text: str
    caution: bool = False  # whether the user should read it before the results
    guess: Settings | None = None  # the settings that choose the same. `#name` follows from another, and is not fixed


def tally(*counts: tuple[int, str]) -> str:
    """The end of a sentence: "; 3 genes left out", for each count that is not zero."""
    return "".join(f"; {count:,} {what}" for count, what in counts if count)


def is_setting(name: str) -> bool:
    """Whether a name is a setting for all files, such as `separator`, or for one, such as `clinical.separator`."""
    return name.rpartition(".")[2] in SETTINGS or name.endswith(".scale")  # plain `scale` is a parameter of its own


def listed(value: object) -> list[str]:
    """A setting that takes several names, given as a list or between commas."""
    items = value if isinstance(value, list | tuple) else str("" if value is None else value).split(",")
    return [name for item in items if (name := str(item).strip())]


def advice(**settings: object) -> str:
    """The words for the command line that make these settings, for a message.

    >>> advice(time_unit="years", normal_code=["Normal", "Adjacent lung"])
    "`-p time_unit years -p normal_code 'Normal,Adjacent lung'`"
    """
    values = {name: ",".join(map(str, value)) if isinstance(value, list) else value for name, value in settings.items()}
    return "`" + " ".join(f"-p {name} {shlex.quote(str(value))}" for name, value in values.items()) + "`"
