"""Folding of homologous RNAs by iterating pairwise alignment and partition functions."""
