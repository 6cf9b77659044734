"""What headers and ids commonly look like in expression files.

Header patterns apply to `words(name)`, so they ignore case, spacing and punctuation.
"""

import re
from collections.abc import Iterable


def words(name: str) -> str:
    """`Entrez_Gene_Id`, `entrez.gene.id` and `ENTREZ gene ID` all give `entrezgeneid`."""
    return re.sub(r"[\W_]+", "", name).casefold()


def is_a(kind: re.Pattern[str], name: str) -> bool:
    """Whether a header is of this kind."""
    return kind.fullmatch(words(name)) is not None


def either(*kinds: re.Pattern[str]) -> re.Pattern[str]:
    """The headers that are of any of these kinds."""
    return re.compile("|".join(kind.pattern for kind in kinds))


def first_of(kinds: Iterable[re.Pattern[str]], names: Iterable[str]) -> str | None:
    """The first header of the earliest kind that has one."""
    names = list(names)
    return next((name for kind in kinds for name in names if is_a(kind, name)), None)


BLANK = frozenset(
    {"", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "?", ".", "--", "'--", "---", "missing"}
    | {"#n/a", "#nv", "#div/0!", "#num!", "#value!", "#zahl!", "#wert!", "[unknown]"}
    | {f"[not {word}]" for word in ("available", "applicable", "evaluated", "reported")}
    | {"not available", "not reported", "[discrepancy]"}
)
"""What means "missing" in any column, in lower case."""
OPEN_ANSWER = frozenset({"none", "unknown"})
"""What is missing among quantities, but a class among words or a few codes."""
NO_NUMBER = OPEN_ANSWER | {"-", "\u2013", "null", "nd", "n.d.", "undetermined", "no ct", "filtered"}
"""What is missing among numbers, but can be a class among words."""

GENE_ID = re.compile(
    r"(gene|probe|probeset|feature|transcript|tx|protein|mirna|target|tracking|locus|orf|clone)"
    r"s?(stable)?(ids?|names?|symbols?|groups?|accessions?(number)?)?|(pg|majority)protein\D*"
    r"|(hugo|hgnc|mgi)?(gene)?symbols?|idref"
    r"|(entrez|ensembl|refseq|uniprot|ncbi|unigene|genbank|locuslink|hgnc)\D*"
)
SAMPLE_ID = re.compile(r"sample(s|ids?|names?|identifier|barcode)?|geoaccession")
SUBJECT_ID = re.compile(
    r"(patient|subject|cell|cellline|case|donor|specimen|run|array|barcode)s?(ids?|names?)?"
)
COUNTER = re.compile(r"(x1?)?|unnamed\d+|column\d+|index|no|nr|row(number|names?)?")
PLAIN_ID = re.compile(r"r?ids?|identifier|names?|accession|rownames?|index|unnamed0")
ANY_ID = either(GENE_ID, SAMPLE_ID, SUBJECT_ID, PLAIN_ID)

SYMBOL = (
    re.compile(r"(pr|hugo|hgnc|mgi|official|approved)?(gene)?symbols?"),
    re.compile(r"(external|associated)?gene(short)?names?"),
    re.compile(r"featurename|genes?|ilmngene|ucscrefgenename"),
)
DESCRIPTION = (
    re.compile(r"(pr|firstprotein)?(gene|protein)?(description|desc|title)|definition"),
    re.compile(r"genenames?|product|proteinnames?|name"),
)

GENE_PROPERTY = re.compile(
    r"(gene|transcript|tx|exon|exonic|effective|eff|feature|cds|merged)?(length|len|width)(bp|kb)?"
    r"|chr|chrom|chromosome(name)?|seqnames?|strand|(gene|tx|chrom)?(start|end|stop)(position|bp)?"
    r"|(percent|pct)?gc(content|percent)?|cytoband|gweight|gorder|(gene)?biotype|genetype|panel"
)
STATISTIC = re.compile(
    r"(abs)?(log2?|log10)?(fc|foldchange)|\w*(foldchange|logfc|log2fc|pvalue|pval(?!b)|qvalue|padj)\w*"
    r"|qval|fdr|adjp|basemean[ab]?|lfcse|stat|tstat(istic)?|aveexpr|logcpm|\w*detection"
    r"|(row|grand)?(total|sum|mean|average|avg|median)s?|stdev|stddev|variance"
    r"|\w*(beadstderr|beadstdev|nbeads|narrays)|(unique)?peptides|molweightkda|sequencecoverage"
    r"|n(proteotypic)?sequences|referenceintensity|qcdeviation\w*"
)
DECOY_FLAG = re.compile(r"reverse|decoy|(potential)?contaminant|onlyidentifiedbysite")
DECOY_ID = re.compile(r"REV__|CON__|contam_|rev_(sp|tr)\||Cont_[A-Z]\d")
FOLLOW_UP = re.compile(
    r"(os|dfs|pfs|rfs|dss|dfi|pfi|efs|dmfs|fu|followup|(overall)?surv(ival)?|vital)"
    r"(time|stat|status|event|months|days|years)|overallsurvival|daysto\D+"
)
ENDPOINT = re.compile(
    r"(os|[dpre]fs|dss|[dp]fi|dmfs|fu)(time|stat|event|cens|day|week|month|year|$).*"
    r"|.*(surv(?!ey|ivin)|follow|lastcontact|vital|death|dead|died|relaps|recurr|progress|event).*"
)
DURATION = re.compile(r"(?!.*(date|yearof|ageat)).*(time|day|week|month|year|survival|up$|^os$).*")
TIME = re.compile(r"time|(time)?(in)?(days|months|years)")
PATIENT_ID = re.compile(r".*(patient|subject|case|donor|participant|submitter)(id|barcode|no)?")
SAMPLE_PROPERTY = re.compile(
    r"(class|label|group|type|subtype|condition|batch|cluster|target|outcome|status|diagnosis"
    r"|phenotype|treatment|tissue|celltype|response|sex|gender|age|stage|grade|time|event|plate)"
    r"(labels?|id|years|months|days)?|" + FOLLOW_UP.pattern
)
FOOTER = r"(plate |max )?(LOD|[LU]LOQ)|missing ?(data )?freq[\w.]*|normali[sz]ation"
SUMMARY_ROW = re.compile(
    r"_*(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)|Unassigned_\w+|EWEIGHT"
    rf"|(grand )?totals?|sum|mean|average|{FOOTER}",
    re.IGNORECASE,
)

GENE_LIKE = re.compile(
    r"ENS[A-Z]*[GTP]\d{6}|.*_at$|AFFX|ILMN_\d|A_\d+_P\d|[NX][MR]_\d|cg\d{8}|FBgn\d|WBGene\d"
    r"|AT[1-5]G\d{5}|([a-z]{3}-)?(mir|let)-\d|(gene|probe|feature|transcript)[-_. ]?\d",
    re.IGNORECASE,
)
COMMON_SYMBOL = re.compile(
    r"(RP[LS]|ZNF|ZFP|KRT|TMEM|CCDC|CXCL|CCL|MMP|LINC|CDH|CDKN|FAM|IGFBP|BRCA)\d+[A-Z]?\d?"
    r"|(SLC|COL|CYP|S)\d+A\d+|C\d+orf\d+|ACTB|GAPDH|TP53|EGFR|ESR1|ERBB2|MYC|PTEN|KRAS|VIM"
    r"|MKI67|A1BG|A2M|B2M|XIST",
    re.IGNORECASE,
)
SAMPLE_LIKE = re.compile(
    r"GSM\d|[SED]R[RXS]\d{5}|(TCGA|GTEX|TARGET)[-._]|.*\.(bam|cel)(\.gz)?$|[ACGT]{12,}-\d"
    r"|(sample|patient|subject|donor|cell)[-_. ]?\d",
    re.IGNORECASE,
)
_MONTH = "(jan|feb|m[aä]r|mrz|apr|sep|o[ck]t|nov|de[cz])[a-z]?"
DATE_LIKE = re.compile(
    rf"\d\d?[-. ]+{_MONTH}(-\d+)?|{_MONTH}[- ]\d\d|\d{{4}}-\d\d-\d\d( .*)?"
    r"|\d\d?[/.]\d\d?[/.]\d{4}",
    re.IGNORECASE,
)
