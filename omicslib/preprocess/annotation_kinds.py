"""What an annotation of the samples is about, from the words of its name or of its values."""

import re

import pandas as pd

__all__ = ["kind_of", "roles"]

# The first that matches decides, so "tumour site" and "depth of invasion" are biology, and "tissue source site" is not.
_WORDS = [
    ("sex", r"sex|gender|(fe)?male"),
    ("batch", r"\w*batch\w*|plates?|plateid|lanes?|flow ?cell\w*|sentrix\w*|source site|(scan|hyb\w*|run) ?date"),
    (
        "biology",
        r"\w*subtypes?|pam ?50|claudin|cms|er|pr|pgr|her|erbb|esr|o?estrogen|progesterone|receptor|ihc|grade|stage"
        r"|histolog\w*|diagnosis|disease|(tumou?r|cancer|tissue|cell|sample) (type|site|size|class)|tissue|purity"
        r"|normal|basal|lum(inal|a|b)|tnbc|msi|idh|hpv|ebv|muta\w*|metasta\w*|relapse|recurrence|death|birth|response"
        r"|treatment|condition|phenotype|genotype|invasion|breslow|biopsy|anatomic\w*|primary site|age|smok\w*"
        r"|primary|colon|rect(um|al)|liver|lung|brain|bone|node|left|right",
    ),
    (
        "depth",
        r"depth|reads?|lib(rary)? ?size|(size|scale|scaling|norm) ?factors?|(total|n|num) ?(counts?|umis?|features?)"
        r"|umis?|coverage|(genes )?detected|n ?genes|mapped|mapping|(percent|pct) present",
    ),
    (
        "batch",
        r"runs?|runid|chips?|slides?|arrays?|scan\w*|hyb\w*|dates?|cent(re|er)s?|sites?|tss|hospitals?|institut\w*"
        r"|labs?|laboratory|platforms?|gpl|gse|series|study|data ?set|cohort|instrument|machine|sequenc\w*|kits?|lots?"
        r"|protocol|prep\w*|library|pool|extraction|process\w*|operator|technician|rin|rna (quality|integrity)|dv"
        r"|degradation|ffpe|preservation|storage|ischa?emi\w*",
    ),
]
_KINDS = [(kind, re.compile(rf"\b(?:{words})\b")) for kind, words in _WORDS]


def kind_of(column: pd.Series) -> str:
    """One of "sex", "batch", "depth" and "biology", or "" if no word tells.

    >>> [kind_of(pd.Series(["a"], name=name)) for name in ("ScanDate", "lib.size", "Breslow depth", "platelets")]
    ['batch', 'depth', 'biology', '']
    >>> kind_of(pd.Series(["batch: 1", "batch: 2"], name="characteristics_ch1.2"))
    'batch'
    """
    if column.name in (settled := column.attrs.get("kinds", {})):
        return settled[column.name]
    kinds = [_kind(str(value)) for value in column.dropna().unique()[:20]]
    commonest = max(kinds, key=kinds.count, default="")
    named, valued = _kind(str(column.name)), commonest if 2 * kinds.count(commonest) > len(kinds) else ""
    # A "site" is a hospital, unless its values are such as colon and rectum.
    vague = named == "batch" and valued == "biology" and "batch" not in str(column.name).lower()
    return valued if vague else named or valued


def roles(samples: pd.DataFrame) -> pd.Series:
    """Each annotation's role: "technical", "biological" or "unclassified". A cohort's `samples` carry the user's."""
    role = {"batch": "technical", "depth": "technical", "sex": "biological", "biology": "biological"}
    return pd.Series({name: role.get(kind_of(column), "unclassified") for name, column in samples.items()}, dtype=str)


def _kind(text: str) -> str:
    words = " ".join(
        re.findall(r"[a-z]+|50", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text).lower())
    )
    return next((kind for kind, pattern in _KINDS if pattern.search(words)), "")
