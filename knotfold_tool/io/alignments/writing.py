"""Write an alignment and its consensus structure in the Stockholm format."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from knotfold_tool.core.alignment import Alignment, ConsensusStructure
from knotfold_tool.core.dot_bracket import LETTER_BRACKETS
from knotfold_tool.io.structures.stockholm import MAGIC, format_label


def format_alignment(alignment: Alignment, consensus: ConsensusStructure) -> str:
    """Return one Stockholm block with ``SS_cons`` in WUSS notation and the consensus sequence as ``RF``."""
    names = [format_label(name) for name in alignment.names]
    labels = _make_labels_unique(label for label, _ in names)
    lines = [f"{MAGIC} 1.0", f"#=GF ID {format_label(consensus.name.replace(' ', '_'))[0]}"]
    lines += [f"#=GS {label} DE {text}" for label, (_, text) in zip(labels, names, strict=True) if text]
    rows = list(zip(labels, alignment.rows, strict=True))
    for label, symbols in (
        ("#=GC SS_cons", consensus.format_brackets(("<>", *LETTER_BRACKETS))),
        ("#=GC RF", consensus.sequence),
    ):
        row = np.full(alignment.column_count, ".")
        row[consensus.columns] = list(symbols)
        rows.append((label, "".join(row)))
    width = max(len(label) for label, _ in rows)
    return "\n".join([*lines, "", *(f"{label:<{width}} {row}" for label, row in rows), "//", ""])


def _make_labels_unique(labels: Iterable[str]) -> list[str]:
    """Number the repeats of a label, because Stockholm joins the rows that have the same one."""
    original_labels = list(labels)
    reserved, unique_labels = set(original_labels), []
    counts: Counter[str] = Counter()
    for label in original_labels:
        counts[label] += 1
        if counts[label] > 1:
            while f"{label}_{counts[label]}" in reserved:
                counts[label] += 1
            label = f"{label}_{counts[label]}"
            reserved.add(label)
        unique_labels.append(label)
    return unique_labels
