"""Augmentation, label repair and simulated probing data."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from hairpin_data import create_hairpin, create_random_codes
from hypothesis import given
from hypothesis import strategies as st

from knotfold_tool import InputError, Structure, load_model
from knotfold_tool.core.alphabet import CANONICAL, encode
from knotfold_tool.training.data import synthetic
from knotfold_tool.training.data.augmentation import Augmentation, generate_samples
from knotfold_tool.training.data.background import Background
from knotfold_tool.training.data.batches import Packing
from knotfold_tool.training.data.corpus import (
    Corpus,
    Profile,
    Record,
    emphasize_missed_pseudoknots,
    emphasize_new_records,
    read_profiles,
)
from knotfold_tool.training.data.knot_completion import complete_pseudoknots
from knotfold_tool.training.data.label_repair import repair_labels
from knotfold_tool.training.data.mutation import break_pairs
from knotfold_tool.training.data.profile_simulation import ProfileSimulator, fold_profiles
from knotfold_tool.training.data.proposals import NetworkInput, TrainingCascade
from knotfold_tool.training.data.samples import Sample
from knotfold_tool.training.fitting.probing import fit_probing_weights
from knotfold_tool.training.network_setup import count_missed_crossing_pairs
from knotfold_tool.training.recipes import RECIPES

RECORDS = [Record.from_structure(create_hairpin(seed)) for seed in range(24)]
SEEDS = st.integers(0, 2**32)


def assert_valid_labels(sample):
    i, j = sample.pairs.T
    assert (i < j).all() and len(np.unique(sample.pairs)) == sample.pairs.size
    assert CANONICAL[sample.codes[i], sample.codes[j]].all()
    assert len(sample.origins) == len(sample.codes) and sample.labelled[sample.pairs].all()


@given(SEEDS)
def test_augmented_pairs_stay_canonical(seed):
    augmentation = Augmentation(
        blend=1, mutate=1, max_mutation_rate=0.5, insert_hairpin=0.5, crop=0.5, flank=0.5, embed=0.3
    )
    background, rng = Background(Corpus(RECORDS, RECORDS)), np.random.default_rng(seed)
    assert_valid_labels(augmentation.apply(RECORDS[1].sample, RECORDS[13].sample, background, rng))


@given(SEEDS, st.sampled_from([None, synthetic.design_sequence, synthetic.create_inverted_repeat]))
def test_joined_and_synthetic_samples_have_valid_labels(seed, synthesize):
    augmentation = Augmentation(blend=0, crop=0, flank=0.5, shuffle=0, join=0.7, synthesize=synthesize)
    samples = generate_samples(
        Corpus(RECORDS), np.full(24, 1 / 24), augmentation, np.random.default_rng(seed)
    )
    sample, family = next(samples)
    assert_valid_labels(sample)
    assert len(sample.pairs) > 2 and family.startswith("family")


def test_mosaics_have_valid_labels_and_no_family():
    augmentation = Augmentation(mosaic=1, shuffle=0)
    samples = generate_samples(Corpus(RECORDS), np.full(24, 1 / 24), augmentation, np.random.default_rng(0))
    for _, (sample, family) in zip(range(50), samples, strict=False):
        assert_valid_labels(sample)
        assert family == ""


@given(SEEDS)
def test_point_mutations_remove_exactly_the_broken_pairs(seed):
    original = RECORDS[0].sample
    mutant = break_pairs(original, np.random.default_rng(seed))
    assert 1 <= len(original.pairs) - len(mutant.pairs) <= 3
    assert_valid_labels(mutant)
    assert (mutant.codes != original.codes).sum() <= 3


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Rfam", "((((.(...((((((....))))))..).))))"),
        ("CRW", "((((.(.....................).))))"),
        ("PDB", "((((((.....................))))))"),
    ],
)
def test_label_repair_drops_mismatches_and_adds_missing_helices(source, expected):
    sequence = "GGCGAGAAA" + "GCAGCCUUCGGGCUGC" + "AACACGCC"
    consensus = Structure.from_dot_bracket(sequence, "((((((.....................))))))")
    record = Record(Sample.create(encode(sequence), consensus.pairs), "x", source=source)
    [repaired] = repair_labels([record], load_model().factors)
    assert Structure("x", sequence, repaired.sample.pairs).dot_bracket == expected


XRRNA = "GGGUCAGGCCGGCGAAAGUCGCCACAGUUUGGGGAAAGCUGUGCAGCCUGUAACCCCCCCACGAAAGUGGG"
XRRNA_NESTED = "....(((((((((....)))).((((((.........))))))..))))).......(((((....)))))"
XRRNA_SOLVED = "....(((((((((....)))).((((((..[[[[...))))))..)))))...]]]](((((....)))))"


def create_record(sequence, dot_bracket, source):
    structure = Structure.from_dot_bracket(sequence, dot_bracket)
    return Record(Sample.create(encode(sequence), structure.pairs), "x", "", source, "[" in dot_bracket)


@pytest.mark.parametrize(
    ("loop", "linker", "source", "pair_count"),
    [
        ("GGGG", "CCCC", "Rfam", 4),
        ("GACC", "GGUC", "Rfam", 4),
        ("AAAA", "CCCC", "Rfam", 0),
        ("GGGG", "CCCC", "CRW", 0),
    ],
)
def test_solved_pseudoknot_is_transferred_to_a_consensus_that_can_form_it(loop, linker, source, pair_count):
    sequence = XRRNA[:30] + loop + XRRNA[34:53] + linker + XRRNA[57:]
    records = [create_record(XRRNA, XRRNA_SOLVED, "PDB"), create_record(sequence, XRRNA_NESTED, source)]
    _, homolog = complete_pseudoknots(records, load_model().factors[-1])
    added = {*map(tuple, homolog.sample.pairs.tolist())} - {*map(tuple, records[1].sample.pairs.tolist())}
    assert pair_count <= len(added) <= 1.5 * pair_count and homolog.has_pseudoknot == bool(pair_count)
    assert all(28 <= i < 37 and 50 <= j < 57 for i, j in added)
    assert_valid_labels(homolog.sample)


def test_new_records_are_emphasized_and_new_pseudoknots_most():
    seen = create_record(XRRNA, XRRNA_NESTED, "Rfam")
    records = [
        replace(seen, family="old", file_name="first"),
        replace(seen, family="old", file_name="second"),
        replace(seen, family="new", file_name="second"),
        replace(create_record(XRRNA, XRRNA_SOLVED, "Rfam"), family="new", file_name="second"),
    ]
    weights = emphasize_new_records(records, np.full(4, 0.25), ["first"])
    assert weights[0] == weights[1] < weights[2] < weights[3] and weights.sum() == pytest.approx(1)


def test_pseudoknot_is_passed_on_to_a_relative_without_common_seeds():
    relative = create_record(XRRNA.translate(str.maketrans("GCAU", "CGUA")), XRRNA_NESTED, "Rfam")
    members = [
        replace(each, family="xrRNA")
        for each in (*[create_record(XRRNA, XRRNA_NESTED, "Rfam")] * 3, relative)
    ]
    solved, factors = create_record(XRRNA, XRRNA_SOLVED, "PDB"), load_model().factors[-1]
    assert not complete_pseudoknots([solved, *members[1:]], factors)[-1].has_pseudoknot
    assert complete_pseudoknots([solved, *members], factors)[-1].has_pseudoknot


@pytest.mark.parametrize("stage", ["specialist", "knotfold", "transufold"])
def test_only_pseudoknots_that_the_network_misses_are_emphasized(bundled_networks, stage):
    known = create_record("GGCGCAGUGGGCUAGCGCCACUCAAAAGGCCCAU", "(((((...[[[[[.)))))........]]]]]..", "PDB")
    impossible = replace(known, sample=known.sample._replace(codes=encode("A" * len(known))))
    records = [known, impossible, create_record(XRRNA, XRRNA_NESTED, "PDB")]
    packing = RECIPES[stage].create_packing(on_gpu=False)
    count_missed = partial(count_missed_crossing_pairs, bundled_networks[stage], packing, torch.device("cpu"))
    weights = emphasize_missed_pseudoknots(records, np.full(3, 1 / 3), count_missed)
    assert weights[2] < weights[1] < 0.34 and weights.sum() == pytest.approx(1)
    assert stage != "specialist" or weights[0] == weights[2]


def test_reversed_part_is_returned_in_the_numbering_of_the_molecule(bundled_networks):
    first, second = RECORDS[0].sample.codes, RECORDS[1].sample.codes
    cascade = TrainingCascade(None, bundled_networks["specialist"], Packing(256))
    molecules = (
        [NetworkInput(first), NetworkInput(second)],
        [NetworkInput(first), NetworkInput(second[::-1], True)],
    )
    forward, backward = cascade.propose(molecules)
    index = np.concatenate([np.arange(len(first)), len(first) + np.arange(len(second))[::-1]])
    is_paired = forward.partners[:, 0] >= 0
    assert is_paired[: len(first)].any() and is_paired[len(first) :].any()
    np.testing.assert_allclose(backward.probabilities[index], forward.probabilities, atol=1e-5)
    np.testing.assert_array_equal(
        backward.partners[index, 0], np.where(is_paired, index[forward.partners[:, 0]], -1)
    )


def test_measured_profiles_determine_the_probing_weights_and_the_simulation():
    rng, profiles = np.random.default_rng(0), []
    for seed in range(300):
        sample = Record.from_structure(create_hairpin(seed)).sample
        # Inverted on purpose: the defaults and the parametric simulation have reactive loops.
        reactivity = rng.gamma(2, 0.1, len(sample.codes))
        reactivity[sample.pairs] += rng.gamma(2, 0.5, sample.pairs.shape)
        profiles.append(Profile(sample.codes, reactivity, "shape", ""))
    folded = fold_profiles(profiles, load_model().factors)
    assert fit_probing_weights(folded)[0, 0, 1] < -0.5  # the slope of A under SHAPE
    simulator, sample = ProfileSimulator(folded), RECORDS[0].sample
    simulated = np.array([simulator.simulate(sample, "shape", rng).shape for _ in range(100)])
    loop = slice(sample.pairs[-1, 0] + 1, sample.pairs[-1, 1])
    assert np.nanmedian(simulated[:, sample.pairs]) > 1.5 * np.nanmedian(simulated[:, loop])


def test_profile_table_is_read_with_its_reagent(save):
    values = "0.1,0.5,0.9,0.2,0.3,0.7,0.4"
    table = f"id\tsequence\treactivity\treagent\na\tACGUACA\t{values}\tDMS\nb\tACGUACA\t{values}\t2A3\n"
    dms, shape = read_profiles([save(table)])
    assert (dms.probe, shape.probe) == ("dms", "shape")
    assert np.isnan(dms.reactivity).tolist() == [False, False, True, True, False, False, False]
    with pytest.raises(InputError, match=r"line 2.*7 reactivities for 8"):
        read_profiles([save(table.replace("ACGUACA", "ACGUACAA"))])


def test_background_is_cut_from_the_mrnas():
    mrna = Record(Sample.create_background(create_random_codes(400)), "mrna")
    background, rng = Background(Corpus(RECORDS, [mrna])), np.random.default_rng(0)
    windows = np.lib.stride_tricks.sliding_window_view(mrna.sample.codes, 60)
    identities = [(windows == background.draw_codes(60, rng)).mean(1).max() for _ in range(100)]
    assert 40 < np.count_nonzero(np.array(identities) > 0.7) < 80
