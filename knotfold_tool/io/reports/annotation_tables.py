"""The tables of an annotation. Positions are one-based, and ``4..9`` includes both ends."""

from knotfold_tool.analysis.annotation import Annotation, annotate, count_intermolecular_pairs
from knotfold_tool.core.structure import GAP, Structure
from knotfold_tool.core.topology import PAIR_CLASSES
from knotfold_tool.io import delimited
from knotfold_tool.io.reports.table import Table, format_header


def _format_element_rows(annotation: Annotation) -> str:
    structure = annotation.structure
    name = delimited.format_cell(structure.name)
    knot_cells = {label: f"{knot.label}\t{knot.type}" for knot in annotation.knots for label in knot.stems}
    rows = []
    for element in annotation.elements:
        letters = ",".join([structure.sequence[strand.start : strand.stop] for strand in element.strands])
        cells = (
            name,
            element.label,
            element.type,
            _format_ranges(element.strands),
            str(sum(map(len, element.strands))),
            "" if element.is_loop else str(len(element.pairs)),
            delimited.format_cell(letters) if letters.startswith(GAP) else letters,
            "".join([f"({i + 1},{j + 1})" for i, j in element.pairs]) if element.is_loop else "",
            knot_cells.get(element.label, "\t"),
        )
        rows.append("\t".join(cells) + "\n")
    return "".join(rows)


def _format_base_rows(annotation: Annotation) -> str:
    structure = annotation.structure
    length = len(structure.sequence)
    loop_cells = ["\t"] * length
    for loop in annotation.elements:
        for strand in loop.strands if loop.is_loop else ():
            loop_cells[strand.start : strand.stop] = [f"{loop.label}\t{loop.type}"] * len(strand)
    reactivities = [None] * length if structure.reactivity is None else structure.reactivity.tolist()
    name = delimited.format_cell(structure.name)
    columns = zip(structure.sequence, _build_pair_cells(annotation), loop_cells, reactivities, strict=True)
    return "".join(
        "\t".join((name, str(position), base, *pair_cells, loop, delimited.format_cell(reactivity))) + "\n"
        for position, (base, pair_cells, loop, reactivity) in enumerate(columns, 1)
    )


def _build_pair_cells(annotation: Annotation) -> list[list[str]]:
    """Return each nucleotide's partner, stem, pair class, pseudoknot and probability.

    For a nucleotide with two partners, each cell holds both values, separated by a semicolon.
    """
    structure = annotation.structure
    stems = {pair: stem.label for stem in annotation.elements if not stem.is_loop for pair in stem.pairs}
    knots = {pair: knot.label for knot in annotation.knots for pair in knot.pairs}
    pair_classes = {
        row: pair_class
        for pair_class, mask in zip(PAIR_CLASSES, structure.topology.classify_pairs(), strict=True)
        for row in mask.nonzero()[0].tolist()
    }
    unpaired = ["0", "", "", "", ""]
    table = [unpaired] * len(structure.sequence)
    for row, (i, j) in enumerate(structure.pairs.tolist()):
        probability = None if structure.probabilities is None else float(structure.probabilities[row])
        pair_cells = stems[i, j], pair_classes[row], knots.get((i, j), ""), delimited.format_cell(probability)
        for index, partner in ((i, j), (j, i)):
            cells = [str(partner + 1), *pair_cells]
            if table[index] is not unpaired:
                both = zip(table[index], cells, strict=True)
                cells = [f"{first};{second}" if first or second else "" for first, second in both]
            table[index] = cells
    return table


def _format_pseudoknot_rows(annotation: Annotation) -> str:
    return "".join(
        delimited.format_row(
            annotation.structure.name,
            knot.label,
            knot.type,
            knot.strands[0].start + 1,
            knot.strands[-1].stop,
            _format_ranges(knot.strands),
            len(knot.pairs),
            knot.pseudoknotted,
            ",".join(knot.stems),
            knot.probability,
            ",".join(map(str, knot.stem_lengths)),
        )
        for knot in annotation.knots
    )


def _format_structure_row(annotation: Annotation) -> str:
    structure = annotation.structure
    return delimited.format_row(
        structure.name,
        len(structure.sequence),
        len(structure.pairs),
        int(structure.pseudoknotted.sum()),
        structure.knot_type,
        count_intermolecular_pairs(structure),
        structure.scores.get("free_energy"),
    )


def _format_ranges(strands: list[range]) -> str:
    return ",".join([f"{strand.start + 1}..{strand.stop}" for strand in strands])


ELEMENT_TABLE = Table(
    format_header("name element type positions bases pairs sequence closing_pairs pseudoknot knot_type"),
    _format_element_rows,
)
BASE_TABLE = Table(
    format_header(
        "name position base partner stem pair_class pseudoknot probability loop loop_type reactivity"
    ),
    _format_base_rows,
)
PSEUDOKNOT_TABLE = Table(
    format_header(
        "name pseudoknot type start end positions pairs pseudoknotted_pairs stems probability stem_lengths"
    ),
    _format_pseudoknot_rows,
)
STRUCTURE_TABLE = Table(
    format_header("name length pairs knotted_pairs knot_type intermolecular_pairs free_energy"),
    _format_structure_row,
)
PREDICTED_PSEUDOKNOT_TABLE: Table[Structure] = Table(
    PSEUDOKNOT_TABLE.header,
    lambda structure: _format_pseudoknot_rows(annotate(structure)) if structure.topology.knots else "",
)
"""``PSEUDOKNOT_TABLE`` for structures that have not been annotated."""
