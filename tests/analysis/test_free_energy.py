import sys

import pytest

from knotfold_tool.analysis.free_energy import add_free_energy, compute_free_energy
from knotfold_tool.core.structure import Structure

vienna = pytest.importorskip("RNA")

TRNA = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"


def test_energy_equals_the_mfe_of_viennarna():
    dot_bracket, expected = vienna.fold(TRNA)
    structure = add_free_energy(Structure.from_dot_bracket(TRNA, dot_bracket))
    assert structure.scores["free_energy"] == pytest.approx(expected, abs=1e-3)


def test_two_strands_and_a_circle_equal_viennarna():
    dot_bracket, expected = vienna.cofold("GGGAGCAUC&GAUGCUCCC")
    duplex = Structure.from_dot_bracket("GGGAGCAUC&GAUGCUCCC", dot_bracket[:9] + "&" + dot_bracket[9:])
    assert compute_free_energy(duplex) == pytest.approx(expected, abs=1e-3)
    dot_bracket, expected = vienna.circfold(TRNA)
    circle = Structure.from_dot_bracket(TRNA, dot_bracket, circular=True)
    assert compute_free_energy(circle) == pytest.approx(expected, abs=1e-3)


def test_pseudoknots_noncanonical_pairs_and_sharp_hairpins_are_not_evaluated():
    sequence = "AGGGGGACCCCCAAAGU"
    structure = Structure.from_dot_bracket(sequence, "((((((.[))))))..]")
    assert compute_free_energy(structure) == pytest.approx(
        vienna.energy_of_struct(sequence, ".(((.....)))....."), abs=1e-3
    )


def test_a_genome_beyond_the_length_limit_of_viennarna_is_evaluated_by_domain():
    dot_bracket, _ = vienna.fold(TRNA[:72])
    energies = [
        compute_free_energy(Structure.from_dot_bracket(TRNA[:72] * count, dot_bracket * count))
        for count in (2, 3, 500)
    ]
    assert energies[2] == pytest.approx(energies[0] + 498 * (energies[1] - energies[0]), abs=0.01)


def test_annotate_reports_the_energy(cli, save):
    result = cli("annotate", save(">hairpin\nGGGGAAAACCCC\n((((....))))\n"), "--energy")
    header, row = (line.split("\t") for line in result.out.splitlines())
    assert (header[-1], row[0]) == ("free_energy", "hairpin")
    assert float(row[-1]) == pytest.approx(vienna.energy_of_struct("GGGGAAAACCCC", "((((....))))"), abs=1e-3)


def test_missing_viennarna_gives_the_install_command(cli, save, monkeypatch):
    monkeypatch.setitem(sys.modules, "RNA", None)
    assert "knotfold-tool[energy]" in cli("annotate", save(">x\nGAAAC\n(...)\n"), "--energy").error
