"""What the portals call their columns, and the codes in them. Columns are named as `key` gives them, best first."""

import re
import unicodedata
from collections.abc import Iterable, Sequence


def key(name: object) -> str:
    """A column's name without case, spaces, punctuation, or the name of its group in GDC, Firehose, Xena and GEO.

    >>> key("Overall Survival (Months)"), key("demographic.vital_status")
    ('overallsurvivalmonths', 'vitalstatus')
    """
    return re.sub(r"[\W_]+", "", _GROUP.sub("", unicodedata.normalize("NFKC", str(name)).lower()))


def find(keys: Sequence[str], names: Iterable[str]) -> int | None:
    """The position in `keys` of the first of `names` that is there."""
    return next((keys.index(name) for name in names if name in keys), None)


def is_outcome(name: str) -> bool:
    """Whether a column of this name, as `key` gives it, may hold a time or an outcome."""
    patterns = (*TIME.values(), *STATUS.values())
    return name in TO_DEATH + TO_CONTACT + VITAL or any(pattern.fullmatch(name) for pattern in patterns)


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


_GROUP = re.compile(r"^(cases|demographic|diagnoses|patient(?!\.id))\.|\.(demographic|diagnoses)$|:ch1$")

# Any table
SYMBOL = _names("""hugosymbol hgncsymbol genesymbol symbol genehgncsymbol officialsymbol approvedsymbol
    officialgenesymbol genesymbols symbols hugo genename externalgenename genenames ilmngene""")
GENE = SYMBOL + _names("""gene genes genelist geneid geneids entrezgeneid entrezid entrez ncbigeneid ensemblgeneid
    ensemblid genestableid ensembl idref probe probeid probeset probesetid mirna mirnaid feature featureid trackingid
    compositeelementref orf""")
PATIENT = _names("""bcrpatientbarcode casesubmitterid patientid patient patientidentifier patientbarcode patients
    0submitterid submitterid caseid case subjectid subject participantid participant donorid donor individual
    patientnumber patientno patientcode""")
SAMPLE = _names("""tumorsamplebarcode 0samples0submitterid sampleid sample samples samplename sampleidentifier
    samplebarcode barcode geoaccession tumorsample tumoursample""")
NEUTRAL = ("name", "id", "", *_names("x v1 unnamed0 index rownames attribname hybridizationref identifier"))
LABELS = frozenset(GENE + PATIENT + SAMPLE + NEUTRAL)
TOTAL = _names("total totals grandtotal sum mean average median stddev stdev std variance")
UNNAMED = ("", *_names("? . - -- --- #N/A N/A n/a nan NaN <NA> Unknown"))
_UNKNOWN = ["unknown", "not reported", "not available", "not applicable", "not evaluated", "discrepancy", "pending"]
_BLANK = ("", *_names("na n/a nan -nan null none <na> #n/a #na - -- '-- --- . ? n.a. missing [completed]"))
MISSING = frozenset([*_BLANK, *_UNKNOWN[:4], *(f"[{words}]" for words in _UNKNOWN)])

# Matrices: columns that describe the genes, or the patients where those are the rows, although they hold numbers
OF_GENES = re.compile(
    r"description|locusid|cytoband|chr(om(osome)?(name)?)?|strand|width|(gene|tx|chrom)?(start|end|stop)(position|bp)?"
    r"|(gene|transcript|effective|exon)?length(bp|kb)?|(percentage|percent|gene)*gc(content|percent)?|genetype"
    r"|(gene)?biotype|hgncid|transcriptid|gweight|basemean|aveexpr|log2?(fc|foldchange)|fdr|variance"
    r"|(mean|average|avg|median|total|sum|stdev)(of)?(all)?(tumou?rs?|normals?|samples|expr(ession)?|counts?|tpm|fpkm)?"
    r"|(tumou?r|normal|row|gene|expr(ession)?)(mean|average|avg|median|total|sum)s?"
)
OF_PATIENTS = (
    PATIENT + SAMPLE + _names("age time event status os ostime stage grade group batch plate rin depth altered")
)
MEASURES = _names("normalizedcount rawcount rawcounts readspermillionmirnamapped betavalue")  # of Firehose's several
# Where a sample has several columns: the words that tell them apart, and those of the ones that hold no amounts
NO_AMOUNT = re.compile(r"detection|(p.?)?val(ue)?|peptides|psms?|ms|coverage|nbeads|stderr|stdev|unshared|length")
MEASURE = re.compile(
    rf"{NO_AMOUNT.pattern}|counts?|reads|[fr]pkm|[tc]pm|raw|norm(ali[sz]ed)?|log2?|ratio|lfq|ibaq|intensity|signal|avg"
    r"|abundance|expected|bead|unique|razor|sequence|spectral"
)

# Mutations and copy number
OF_A_VARIANT = tuple(name for name in (*SAMPLE, *PATIENT, "icgcdonorid") if name != "case")  # not case and control
LIKE_A = {"gene": "gene|symbol"}
LIKE_A["sample"] = "(sample|patient|donor|subject|tumou?r)(id|name|barcode|code|no|number)?$|^ind$"
OF_SEGMENTS = _names("segmean segmentmean nummark numprobes")
EFFECT = _names("""variantclassification variantclass effect consequence consequencetype mutationtype mutationclass
    mutationeffect exonicfuncrefgene exonicfunc funcrefgene""")
CALL = _names("value call cna aberrant mutated altered differential significant de")
COPIES = {"amp": 2, "amplification": 2, "gain": 1, "diploid": 0, "neutral": 0, "hetloss": -1, "shallowdeletion": -1}
COPIES |= {"loss": -1, "homdel": -2, "deepdel": -2, "deepdeletion": -2, "del": -2, "deletion": -2}
HARMLESS_TO_VARIANTS = re.compile(
    r"|entrezgeneid|gene|center|ncbibuild|chr(om(osome)?)?|(start|end)?(pos(ition)?)?|strand|varianttype|ref|alt|caseid"
    r"|.*(allele\d?|barcode|uuid|count|depth|change)|hgvs.*|dbsnp.*|transcriptid|.*vaf|.*af|sequenc.*|bamfile|amino.*"
)
# MAF's classes, ANNOVAR's and the Sequence Ontology's terms, the most severe first. The first that matches holds.
_EFFECTS = {
    "nonsense": r"nonsense|nonstop|translationstart|(start|stop)(codon|gain|los)|initiatorcodon|readthrough|truncating"
    r"|transcriptablation|exonloss|substitutionnonsense",
    "frameshift": r"(deletion|insertion|complex)?frameshift",
    "splice": r"(essential)?splice(site(?!region)|acceptor|donor(variant)?$|$)|splicing$",
    "missense": r"(substitution)?missense|nonsynonymous|rareaminoacid",
    "inframe": r"(disruptive|conservative|deletion|insertion)?inframe|nonframeshift|proteinaltering|itd$",
    "promoter": r"promoter",
    "other": r"(large)?deletion|insertion|indel|(gene)?fusion|amp$|amplification|homdel|deepdel|exonic$|nonsilent"
    r"|(single|multiple)base|(sn[pv]|[dtom]np|mnv|ins|del|mut|mutation|multihit|substitution)$",
    "silent": r"(substitutioncoding)?silent|synonymous",
    "noncoding": r"intron|[35](prime)?(utr|flank)|(five|three)prime|utr|igr|int(er|ra)genic|(linc|mature|nc)?(mi)?rna"
    r"|targetedregion|splice|(up|down)stream|noncoding|(stop|start)retained|regulatory|tfb|nmdtranscript|exonvariant"
    r"|coding(sequence|transcript)|denovostart|incompleteterminal|sequence(feature|variant)|unknown|couldnotdetermine"
    r"|wt$|wildtype|gain|hetloss|diploid",
}
EFFECTS = {name: re.compile(terms) for name, terms in _EFFECTS.items()}
UPSTREAM = re.compile(r"(5|five)(prime)?flank|upstream")
CHANGE = re.compile(r"(?:^|p\.\(?)(?P<old>[A-Z*](?:[a-z]{2})?)(?P<codon>\d+)(?P<new>[\w*=%?>]*)")  # such as p.V600E
# Flags in FILTER and GDC_FILTER. MC3 marks amplified DNA, which is no failure.
NO_FAILURE = re.compile(r"(?i)\b(pass|passed|wga|wga_pair|native_wga_mix)\b")
FAILED_SAMPLE = re.compile(r"(?i)gapfiller|contest|nonselectedaliquot|bcr_duplicate|badseq|nonpreferredpair")
GDC_FAILURE = re.compile(r"(?i)ndp|nonexonic|bitgt|gdc_pon|common_in_gnomad")
# The words in a column that says whether a row counts, whatever that column is called.
PRESENT = _names("mut mutant mutated mutation altered positive pos present detected somatic pass passed up down de")
ABSENT = _names("""wt wildtype wild normal unaltered unmutated notmutated nomutation negative neg absent notdetected
    germline fail failed ns nochange unchanged notsignificant""")
# Columns that rule a variant out, with the values that do.
RULED_OUT = {
    "mutationstatus": "germline|wildtype|^wt$|^loh|none|uncalled|posttranscriptional|reference",
    "validationstatus": "invalid|wildtype|redacted",
    "gdcvalidationstatus": "invalid",
    "judgement": "reject",
}

# Networks
_UNORDERED = _names("""officialsymbolinteractor preferredname protein interactor idinteractor idsinteractor
    entrezgeneinteractor itemid""")
_STEMS = _UNORDERED[:2] + _names("genesymbol symbol genename entity node gene") + _UNORDERED[2:]
_SOURCES = _names("source sourcenode sourcegene from fromnode regulator tf mirna bait")
_TARGETS = _names("target targetnode targetgene to tonode prey gene")
ENDS = (
    ("sourcegenesymbol", "targetgenesymbol"),
    *((stem + one, stem + two) for stem in _STEMS + _names("participant name id v") for one, two in ("12", "ab")),
    *((source, target) for source in _SOURCES for target in _TARGETS),
)
WITHOUT_DIRECTION = (*(stem + end for stem in _UNORDERED for end in "1a"), "node1stringid", "combinedscore")
RELATION = re.compile(r"p[pdrmc]|g[il]|[cmr][pcr]|(interacts|activat|inhibit|control|binds|regulat|in-complex).*")
MUTUAL = re.compile(
    r"pp|g[il]|(interacts|binds?|binding|in-complex|complex|neighbor-of|reacts-with|physical|ppi|coexpr).*"
)

# Gene sets, positions and test results
SET = _names("gsname geneset genesetname setname set term pathway pathwayname signature module")
CHROMOSOME = _names("chromosome chr chrom chromosomename chromosomescaffoldname seqnames seqname seqid")
START = _names("start genestartbp genestart startposition chromstart txstart startbp position pos")
BAND = _names("band cytoband karyotypeband")
RAW_P = _names("pvalue pval p pvalues pvals rawp rawpvalue praw")
NOT_RAW_P = _names("padj adjpval fdr qvalue qval pvaladj pvalsadj log2foldchange logfc log2fc")

# Outcomes. Overall survival is used if it is there, else the first of the others.
ENDPOINT_NAMES = {
    "": "",
    "OS": "os|overallsurvival|overall|survival|surv|followup|lastfollowup|fu|death|toevent",
    "DSS": "dss|diseasespecificsurvival",
    "PFI": "pfi",
    "PFS": "pfs|progressionfree(survival)?",
    "DFI": "dfi",
    "DFS": "dfs|diseasefree(survival)?",
    "RFS": "rfs|(relapse|recurrence)free(survival|status)?",
    "DMFS": "dmfs",
    "EFS": "efs",
}
UNIT = r"days?|weeks?|months?|mos?|years?|yrs?"
TIME = {
    endpoint: re.compile(rf"(?=.)({UNIT})?(time|t(?=.))?({names})(time|duration|delay)?((in)?({UNIT}))?")
    for endpoint, names in ENDPOINT_NAMES.items()
}
STATUS = {
    endpoint: re.compile(rf"(event|status|e)?({names})(status|event|ind|indicator)?" if endpoint else "event")
    for endpoint, names in ENDPOINT_NAMES.items()
}
TO_DEATH = _names("daystodeath deathdaysto")
TO_CONTACT = _names("daystolastfollowup lastcontactdaysto daystolastcontact daystolastknownalive")
VITAL = _names("event vitalstatus dead died deceased fustat eventobserved status")
DEAD = re.compile(r"([01] ?: ?)?(dead|deceased|died|death)( (of|from|with) .*)?|dod|doc")
ALIVE = re.compile(r"([01] ?: ?)?(alive|living)( (with|without) .*)?|ned|awd")
EVENT = _names("event true t yes y progressed recurred recurred/progressed relapsed progression")
NO_EVENT = _names("censored false f no n diseasefree")

# Covariates
COVARIATES = {
    "age": _names("""age ageyears ageinyears ageatdiagnosis diagnosisage ageatinitialpathologicdiagnosis yearstobirth
        ageatindex ageatdiagnosisyears ageatdiagnosisyear agemonths daystobirth birthdaysto"""),
    "sex": _names("sex gender sexatbirth"),
    "stage": _names("""stage ajccpathologictumorstage ajccpathologicstage pathologicstage pathologicalstage tumorstage
        tumourstage neoplasmdiseasestageamericanjointcommitteeoncancercode neoplasmdiseasestage ajccstage tnmstage
        figostage clinicalstage ajccclinicalstage"""),
    "grade": _names("grade neoplasmhistologicgrade histologicalgrade histologicgrade tumorgrade tumourgrade"),
    "er": _names("""er erstatus erstatusbyihc erihc erstatusmeasuredbyihc breastcarcinomaestrogenreceptorstatus
        erstatusnature2012"""),
    "nodes": _names("""nodes positivenodes lymphnodespositive lymphnodesexaminedpositive numberoflymphnodespositivebyhe
        lymphnodesexaminedhecount lymphnodeexaminedhecount numberoflymphnodes"""),
    "size": _names("size tumorsize tumoursize"),
}
# With one of these words, a name is about something else: the age at death, the T stage, the nodes examined.
NO_COVARIATE = r"death|last|follow\w*|men[ao]\w*|smok\w*|relapse|recurr\w*|[cp]?[tnm]|examined|total|neg\w*|percent\w*"

# Sample types
SAMPLE_TYPE = _names("sampletype 0samples0sampletype tissuetype shortlettercode tumornormal tumournormal tissuestatus")
TISSUE = _names("tissue diseasestate diseasestatus disease sourcename sourcenamech1 dataset")
SAMPLE_KINDS = {  # the first that matches decides
    "other": re.compile(r"cell.?line|xenograft|organoid|analyte|reference|^pool(ed)?$"),
    "normal": re.compile(
        r"\b(normal(?!.?like)|adjacent|healthy|benign|uninvolved|nat|gtex)\b|non.?(tumou?r|cancer|malignant|neoplastic)"
        r"|para.?(tumou?r|cancer)|peri.?tumou?r|^(n|nt|nb|control|1[0-4])$"
    ),
    "later tumour": re.compile(r"metasta|recurr|relapse|^(tm|tr|0[2467])$"),
    "tumour": re.compile(r"tumou?r|cancer|(?<!str)oma\b|primary|malignant|leuka?em|^(t|tp|0?[1-9])$"),
}
SUBTYPE = r"lum(?:inal|.?[ab])|basal"  # beside these, "Normal" is a class of breast tumours

# Samples to leave out: the words that say so or the opposite, and the names that hold nothing else
LEAVE_OUT, KEEP = (
    r"exclu|omit|remov|drop|discard|reject|fail(?!ure)|outlier|redact",
    r"inclu|keep|pass|ok|good|usable|use",
)
APPROVED = _names("ok okay pass passed keep include included usable")  # beside these, another word is a verdict too
_OF_SAMPLES = r"is|to|for|from|in|the|case|sample|patient|rna|seq|final|analysis|study|status|flag|reason|result|qc"
EXCLUSION = re.compile(rf"(?=.*({LEAVE_OUT}|{KEEP}|qc))((({LEAVE_OUT}|{KEEP})\w*|{_OF_SAMPLES})\b ?)+")
