"""The comparison of each variant's ensemble and structure with the reference's."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import tee

import numpy as np

from knotfold_tool.core.arrays import Indices
from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.core.evidence import NO_EVIDENCE
from knotfold_tool.core.pairs import Mask, Pairs, encode_pair_keys, find_keys
from knotfold_tool.core.request import FoldRequest
from knotfold_tool.core.structure import Structure
from knotfold_tool.core.topology import compute_topology
from knotfold_tool.core.variants import Variant, list_substitutions, parse_variant
from knotfold_tool.prediction.distribution.validation import require_prediction, validate_integer
from knotfold_tool.prediction.predictor import Predictor
from knotfold_tool.prediction.result import Prediction, decode_record
from knotfold_tool.prediction.variants.mutant import Mutant, build_mutant
from knotfold_tool.runtime.thread_pool import map_ordered

MAX_CHANGES = 50
MAX_CHANGED_BASES = 500
"""The limits per variant, which bound the region that is refolded."""


@dataclass(frozen=True, eq=False, repr=False)
class VariantEffect:
    """How one variant changes a predicted ensemble.

    Attributes:
        variant: The variant in standard notation, such as ``C3G``.
        distance: The sum over all pairs of the absolute change in probability, in base pairs.
        lost: The reference's pairs that the variant's structure lacks, in the reference's indices.
        gained: The variant's pairs that the reference's structure lacks, in the variant's indices.
        knots_lost: The number of the reference's pseudoknots of which no crossing remains.
        knots_gained: The number of the variant's pseudoknots of which the reference has no crossing.
        reference: The reference's prediction.
        prediction: The variant's structure and pair probabilities.
        sources: For each base of the variant, its index in the reference, or -1 if it is inserted.
    """

    variant: str
    distance: float
    lost: Pairs
    gained: Pairs
    knots_lost: int
    knots_gained: int
    reference: Prediction
    prediction: Prediction
    sources: Indices

    def __repr__(self) -> str:
        return f"<VariantEffect {self.variant}: distance {self.distance:.2f}>"


def score_variants(
    prediction: Prediction,
    variants: str | Iterable[str | Variant] | None = None,
    *,
    refold: Predictor | None = None,
    threads: int = 1,
) -> Iterator[VariantEffect]:
    """Return an iterator over the effect of each variant, in order. It folds as it is consumed.

    Args:
        prediction: The reference: a result of ``predict``, without triples.
        variants: One or several variants, such as ``C3G``, ``5del``, ``5_7del``, ``5_6insAC`` or
            ``G3C+C70G``. By default, every single-base substitution.
        refold: The predictor that gave `prediction`, to run its whole model on each variant. By default
            only the partition functions run, guided by `prediction`.
        threads: The number of threads, without `refold`.

    Raises:
        InputError: A variant is malformed or does not fit the sequence. This is raised at once.
    """
    require_prediction(prediction)
    validate_integer("threads", threads, 1)
    if refold is not None and not isinstance(refold, Predictor):
        raise InputError(f"`refold` must be the Predictor of the reference, not {type(refold).__name__}")
    if variants is None:
        parsed = list_substitutions(prediction.sequence)
    else:
        items = [variants] if isinstance(variants, str) else variants
        parsed = [each if isinstance(each, Variant) else parse_variant(each) for each in items]
        for variant in parsed:
            validate_variant(variant, prediction)
    rules = prediction.decoding.build_rules(prediction.max_span)
    request = FoldRequest(prediction.molecule, prediction.evidence or NO_EVIDENCE, rules)
    mutants = (build_mutant(request, variant) for variant in parsed)
    if refold is not None:
        return _refold_mutants(prediction, mutants, refold)

    from knotfold_tool.prediction.variants.transfer import ProbabilityTransfer  # It imports numba.

    transfer = ProbabilityTransfer(prediction, request)

    def score_mutant(mutant: Mutant) -> VariantEffect:
        changed = decode_record(
            mutant.request,
            transfer.estimate_probabilities(mutant),
            prediction.decoding,
            name=_build_name(prediction, mutant),
            family=prediction.family,
            calibrations=prediction.calibrations,
        )
        return _compare_predictions(prediction, changed, mutant)

    return map_ordered(score_mutant, mutants, threads, lambda mutant: 0, 0)


def validate_variant(variant: Variant, record: Structure) -> None:
    """Raise ``InputError`` if `variant` does not fit `record`, or exceeds the limits per variant."""
    variant.validate(record.molecule)
    changed_count = sum(max(stop - start, len(bases)) for start, stop, _, bases in variant.changes)
    if len(variant.changes) > MAX_CHANGES or changed_count > MAX_CHANGED_BASES:
        raise InputError(
            f"variant {quote_text(str(variant))} exceeds {MAX_CHANGES} changes or {MAX_CHANGED_BASES} changed"
            " bases; predict it as a sequence of its own"
        )


def _refold_mutants(
    reference: Prediction, mutants: Iterator[Mutant], predictor: Predictor
) -> Iterator[VariantEffect]:
    def build_record(mutant: Mutant) -> Structure:
        molecule, name = mutant.request.molecule, _build_name(reference, mutant)
        return Structure(
            name, molecule.sequence, strand_starts=molecule.strand_starts, circular=molecule.circular
        )

    mutants, inputs = tee(mutants)
    predictions = predictor.predict_many((build_record(each), each.request.evidence) for each in inputs)
    for changed, mutant in zip(predictions, mutants, strict=True):
        yield _compare_predictions(reference, changed, mutant)


def _build_name(reference: Prediction, mutant: Mutant) -> str:
    identifier, separator, description = reference.name.partition(" ")
    return f"{identifier}_{mutant.variant}{separator}{description}"


def _compare_predictions(reference: Prediction, changed: Prediction, mutant: Mutant) -> VariantEffect:
    old, new = reference.pair_probabilities, changed.pair_probabilities
    mapped = mutant.map_probabilities(old)
    overlap = np.minimum(mapped.values, new.get_values(mapped.pairs)).sum()
    distance = max(float(old.values.sum() + new.values.sum() - 2 * overlap), 0.0)

    length = len(changed.sequence)
    pairs, is_retained = mutant.map_pairs(reference.pairs)
    rows = find_keys(encode_pair_keys(changed.pairs, length), encode_pair_keys(pairs, length))
    is_retained[is_retained.copy()] = rows >= 0
    is_shared = np.zeros(len(changed.pairs), np.bool_)
    is_shared[rows[rows >= 0]] = True
    knots_lost = _count_unmatched_knots(reference, is_retained)
    knots_gained = _count_unmatched_knots(changed, is_shared)
    lost, gained = reference.pairs[~is_retained], changed.pairs[~is_shared]
    return VariantEffect(
        str(mutant.variant),
        distance,
        lost,
        gained,
        knots_lost,
        knots_gained,
        reference,
        changed,
        mutant.sources,
    )


def _count_unmatched_knots(structure: Structure, is_shared: Mask) -> int:
    """Return the number of pseudoknots of `structure` whose shared pairs are nested."""
    shared_pairs = (structure.pairs[knot.rows][is_shared[knot.rows]] for knot in structure.topology.knots)
    return sum(not compute_topology(pairs).knots for pairs in shared_pairs)
