"""The genome coordinates of a sequence, from its FASTA header or from a parameter."""

import re
from dataclasses import dataclass

from knotfold_tool.core.errors import InputError, quote_text

_NUMBER = r"\d[\d,]{0,14}"
_RANGE = rf"(?P<first>{_NUMBER})(?:-|–|\.\.)(?P<last>{_NUMBER})"
_PATTERNS = tuple(
    re.compile(pattern, re.ASCII)
    for pattern in (
        # UCSC
        rf"\srange=(?P<chrom>[^\s:]+):{_RANGE}\s.*\bstrand=(?P<strand>[+-])",
        # Ensembl
        r"(?:^|\s)(?:chromosome|scaffold|primary_assembly):[^\s:]*:(?P<chrom>[^\s:]+)"
        rf":(?P<first>{_NUMBER}):(?P<last>{_NUMBER}):(?P<strand>-?1)\b",
        # bedtools, samtools, NCBI and Rfam
        rf"^(?:\S*::)?(?P<chrom>[^\s:]+)[:/]c?{_RANGE}(?: ?\(|:|/)?(?P<strand>[+\-−.]|rc)?\)?(?:\s|$)",
    )
)
_MINUS_STRAND = ("-", "−", "-1", "rc")


@dataclass(frozen=True)
class Locus:
    """The interval ``start:stop`` (zero-based, half-open) of ``chrom``, on strand ``+`` or ``-``."""

    chrom: str
    start: int
    stop: int
    strand: str = "+"

    def map_interval(self, start: int, stop: int) -> tuple[int, int]:
        """Return the chromosome interval of the sequence's nucleotides ``start:stop``."""
        if self.strand == "-":
            return self.stop - stop, self.stop - start
        return self.start + start, self.start + stop


def parse_locus(text: str, length: int) -> Locus | None:
    """Return the locus that ``text`` gives to a sequence of ``length`` nt, or None if it has no coordinates.

    The length decides between one-based inclusive coordinates (samtools, browsers) and zero-based half-open
    ones (bedtools). A descending range is on the minus strand.

    Raises:
        InputError: If the range fits ``length`` under neither convention.

    >>> parse_locus("chr1:100-900(-)", 801)
    Locus(chrom='chr1', start=99, stop=900, strand='-')
    >>> parse_locus("chr1:100-900(-)", 800).start
    100
    """
    match = next(filter(None, (pattern.search(text) for pattern in _PATTERNS)), None)
    if match is None:
        return None
    first, last = (int(match[name].replace(",", "")) for name in ("first", "last"))
    stop = max(first, last)
    if length - abs(last - first) not in (0, 1) or length > stop:
        raise InputError(
            f"{quote_text(match[0].strip())} covers {abs(last - first) + 1:,} nt,"
            f" but the sequence has {length:,}"
        )
    is_minus = first > last or match["strand"] in _MINUS_STRAND
    return Locus(match["chrom"], stop - length, stop, "-" if is_minus else "+")
