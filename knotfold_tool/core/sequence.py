"""Parse sequence text into upper-case RNA. Text that is not part of the sequence is an error."""

import re
import string

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.molecule import STRAND_SEPARATOR, split_strands
from knotfold_tool.core.structure import GAP

LETTERS = "ACGURYSWKMBDHVN"
"""The four bases and the IUPAC ambiguity codes."""

_TO_RNA = str.maketrans(string.ascii_lowercase + "TXtx._~–", string.ascii_uppercase + "UNUN" + GAP * 4)
_CLEAN_SEQUENCE = re.compile("[ACGUN]+")
_INVALID_CHARACTER = re.compile(rf"[^{LETTERS}{STRAND_SEPARATOR}\s{GAP}]")
_END_LABEL = re.compile(r"(?:^\s*|(?<=&)[ \t]*)5['′’][-–]?|[-–]?3['′’](?=\s*(?:&|$))")
_MODIFIED_BASE = re.compile("[EFIJLOPQZ?]")
_AMBIGUITY_CODE = re.compile("[RYSWKMBDHVryswkmbdhv]")
_MODIFICATION_PREFIX = re.compile("(?<![a-z])[rmd][ACGTU]")
"""A modified nucleotide in the notation of oligonucleotide vendors, such as ``mG``."""
_DIGIT = re.compile("[0-9]")
_WORD = re.compile(r"[^\s&]+")
_AMINO_ACID_LETTERS = "EFILPQ"
_MAX_NAME_LENGTH = 20
_GROUP_LENGTH = 10
"""GenBank and EMBL print a sequence in groups of this many nucleotides."""


class SequenceError(InputError):
    """Invalid sequence text. ``line_index`` is the zero-based line of the text that holds the error."""

    def __init__(self, message: str, line_index: int = 0) -> None:
        super().__init__(message)
        self.line_index = line_index


def parse_strands(text: str, *, keep_columns: bool = False) -> tuple[str, tuple[int, ...]]:
    """Parse one strand, or several joined by ``&``.

    Letters become upper case, T becomes U and X becomes N. Whitespace, ``5'`` and ``3'`` labels and position
    numbers are removed.

    Args:
        text: The sequence, on one or more lines.
        keep_columns: Keep the positions that a structure refers to: gaps become ``-`` and the letters of
            modified bases become N. By default gaps are removed and such letters are an error.

    Returns:
        The concatenated strands, and the zero-based start of each strand after the first.

    Raises:
        SequenceError: A strand is empty, or the text holds anything else, such as a name or a digit.

    >>> parse_strands("ggg-aat & ccn")
    ('GGGAAUCCN', (6,))
    """
    if _CLEAN_SEQUENCE.fullmatch(unwrapped := text.replace("\n", "")):
        return unwrapped, ()
    text = text.replace("\u200b", "")
    if _DIGIT.search(text):
        text = _remove_position_numbers(_remove_end_labels(text))
    letters = text.translate(_TO_RNA)
    if keep_columns:
        letters = _MODIFIED_BASE.sub("N", letters)
    _check_characters(letters)
    if not keep_columns:
        _check_words(text)
        letters = letters.replace(GAP, "")
    if not (letters := "".join(letters.split())):
        raise SequenceError("the sequence is empty")
    strands = letters.split(STRAND_SEPARATOR)
    for number, strand in enumerate(strands, 1):
        if len(strands) > 1 and not strand.strip(GAP):
            raise SequenceError(f"strand {number} of {len(strands)} is empty")
    return split_strands(letters)


def clean_sequence(text: str) -> str:
    """Parse a single strand to fold, as ``parse_strands`` does.

    >>> clean_sequence("1 ggg-aat ccn")
    'GGGAAUCCN'
    """
    return _require_single_strand(*parse_strands(text))


def clean_columns(text: str) -> str:
    """Parse the single strand of a known structure, as ``parse_strands`` does with ``keep_columns``."""
    return _require_single_strand(*parse_strands(text, keep_columns=True))


def remove_strand_separators(symbols: str, strand_starts: tuple[int, ...]) -> str:
    """Remove ``&`` from a structure or constraint string. Any that it has must be at ``strand_starts``."""
    joined, separator_starts = split_strands(symbols)
    if separator_starts not in ((), strand_starts):
        raise InputError("the '&' separators are not at the same positions as in the sequence")
    return joined


def describe_sequence_difference(sequence: str, reference: str) -> str:
    """Describe the first difference between two sequences, or return "". Ambiguity codes match any base."""
    if len(sequence) != len(reference):
        return f"{len(sequence)} bases against the reference's {len(reference)}"
    if sequence != reference:
        for position, (base, reference_base) in enumerate(zip(sequence, reference, strict=True), 1):
            if base != reference_base and base in "ACGU" and reference_base in "ACGU":
                return f"{base} against the reference's {reference_base} at position {position}"
    return ""


def _require_single_strand(sequence: str, strand_starts: tuple[int, ...]) -> str:
    if strand_starts:
        raise SequenceError(f"'&' after position {strand_starts[0]} joins two strands; expected one strand")
    return sequence


def _create_error(message: str, text: str, index: int) -> SequenceError:
    return SequenceError(message, text.count("\n", 0, index))


def _remove_end_labels(text: str) -> str:
    return _END_LABEL.sub("", text) if any(prime in text for prime in "'′’") else text


def _remove_position_numbers(text: str) -> str:
    """Remove numbers that stand alone and count the nucleotides. Any other digit is an error.

    A number gives the position of the nucleotide before or after it. Numbering that does not start from 1
    must begin with a number before the first nucleotide.
    """
    nucleotide_count = first_position = 0
    for word_index, match in enumerate(_WORD.finditer(text)):
        word = match.group()
        if not (digit := _DIGIT.search(word)):
            nucleotide_count += len(word) - word.translate(_TO_RNA).count(GAP)
            continue
        if not (word.isascii() and word.isdigit() and len(word) < 12):
            context = word[max(digit.start() - _MAX_NAME_LENGTH, 0) : digit.end() + _MAX_NAME_LENGTH]
            raise _create_error(
                f"{quote_text(context)} has a digit, and digits are allowed only as line numbering;"
                " start a name with '>', and write a modified base as its parent base",
                text,
                match.start(),
            )
        if word_index == 0:
            first_position = int(word)
        elif int(word) - nucleotide_count - (first_position or 1) not in (-1, 0):
            raise _create_error(
                f"the number {word} does not count the {nucleotide_count} nucleotides before it;"
                " digits are allowed only as line numbering",
                text,
                match.start(),
            )
    return _DIGIT.sub("", text)


def _check_characters(letters: str) -> None:
    if not (match := _INVALID_CHARACTER.search(letters)):
        return
    character = match.group()
    position = len(re.sub(rf"[\s{STRAND_SEPARATOR}{GAP}]", "", letters[: match.start()])) + 1
    message = f"{character!r} at position {position} is not a nucleotide"
    if character == "+":
        message += "; join strands with '&'"
    elif character.isalpha() and sum(map(letters.count, _AMINO_ACID_LETTERS)) > len(letters) / 10:
        message += "; this looks like a protein or plain text, not RNA"
    else:
        message += " or an IUPAC code"
    raise _create_error(message, letters, match.start())


def _check_words(text: str) -> None:
    """Reject a name or comment that consists of IUPAC letters, such as ``tRNA`` or ``mutant``.

    A short word with an ambiguity code counts as sequence only if it continues the layout: it has the letter
    case of the longest word, no longer word follows it directly, and it does not trail an ungrouped line.
    """
    if not _AMBIGUITY_CODE.search(text):
        return
    if prefix := _MODIFICATION_PREFIX.search(text):
        raise _create_error(
            f"{prefix.group()!r} could be a modified base or an IUPAC code; write the parent base alone, or"
            " the code in upper case",
            text,
            prefix.start(),
        )
    for strand_start, strand in _enumerate_strands(text):
        matches = list(_WORD.finditer(strand))
        words = [match.group() for match in matches]
        longest = max(words, key=len, default="")
        letter_case = longest.isupper(), longest.islower()
        for index, word in enumerate(words):
            if len(word) > _MAX_NAME_LENGTH or not _AMBIGUITY_CODE.search(word):
                continue
            precedes_longer_word = index + 1 < len(words) and len(words[index + 1]) > len(word)
            trails_line = (
                index > 0
                and len(words[index - 1]) > max(len(word), _GROUP_LENGTH)
                and "\n" not in strand[matches[index - 1].end() : matches[index].start()]
            )
            if (word.isupper(), word.islower()) != letter_case or precedes_longer_word or trails_line:
                raise _create_error(
                    f"{quote_text(word)} could be a name, a comment or IUPAC codes; start a name with '>',"
                    " or join the codes to the rest of the sequence",
                    text,
                    strand_start + matches[index].start(),
                )


def _enumerate_strands(text: str) -> list[tuple[int, str]]:
    return [(match.start(), match.group()) for match in re.finditer(f"[^{STRAND_SEPARATOR}]+", text)]
