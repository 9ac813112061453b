"""RNA Framework's XML, as written by ``rf-norm`` and ``rf-combine``."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from knotfold_tool.core.errors import InputError
from knotfold_tool.core.sequence import clean_columns
from knotfold_tool.io.evidence.reactivity.embedded import register_probing_format
from knotfold_tool.io.evidence.reactivity.profile import ProbedRna, Profile, classify_reagent, load_value_list
from knotfold_tool.io.streams import InvalidRecord, TextFile

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_MAX_PROLOG_LINES = 10


def sniff_xml(text: TextFile) -> bool:
    """Return whether the file is XML with a ``data`` root element."""
    return text.peek_first_line().startswith(("<?xml", "<data")) and any(
        "<data" in line for _, line in islice(text.preview(), _MAX_PROLOG_LINES)
    )


def read_xml(text: TextFile) -> Iterator[ProbedRna]:
    """Yield one RNA per ``transcript`` element."""
    attributes: dict[str, str] = {}
    probe, start = "", 0
    for number, event, element in _parse_events(text):
        match event, element.tag:
            case "start", "data":
                attributes = element.attrib
            case "end", "probe":
                probe = (element.text or "").strip()
            case "start", "transcript":
                start = number
            case "end", "transcript":
                rna = text.attempt(
                    start, element.get("id", ""), _create_rna, start, element, attributes, probe
                )
                if isinstance(rna, InvalidRecord):
                    raise rna
                yield rna
                element.clear()


def _parse_events(text: TextFile) -> Iterator[tuple[int, str, "Element"]]:
    from xml.etree.ElementTree import ParseError, XMLPullParser

    parser: Any = XMLPullParser(("start", "end"))
    number, has_started = 0, False
    try:
        for number, line in text:
            if "<!DOCTYPE" in line:
                raise text.error(number, "RNA Framework XML has no document type declaration")
            if has_started := has_started or bool(line.strip()):
                parser.feed(line.strip() + "\n")
                yield from ((number, event, element) for event, element in parser.read_events())
        parser.close()
        yield from ((number, event, element) for event, element in parser.read_events())
    except ParseError as error:
        raise text.error(number, f"the XML is malformed or truncated ({error.msg.split(':')[0]})") from None


def _create_rna(line: int, transcript: "Element", attributes: dict[str, str], probe: str) -> ProbedRna:
    if (value_list := transcript.findtext("reactivity")) is None:
        tool = attributes.get("tool", "an unknown tool")
        raise InputError(f"this RNA Framework XML from {tool} has no <reactivity>; use the output of rf-norm")
    sequence = clean_columns(transcript.findtext("sequence") or "")
    reactive_bases = attributes.get("reactive", "").upper()
    reagent = classify_reagent(probe)
    if reagent is None and reactive_bases and set(reactive_bases) <= set("AC"):
        reagent = "dms"
    elif reagent is None and reactive_bases and set(reactive_bases) <= set("GTU"):
        reagent = "other"
    label = probe or f"reactive={reactive_bases}"
    profile = Profile(partial(load_value_list, value_list, sequence), label, reagent)
    return ProbedRna(line, transcript.get("id", ""), [profile], sequence)


register_probing_format("rnaframework", 10, sniff_xml, read_xml)
