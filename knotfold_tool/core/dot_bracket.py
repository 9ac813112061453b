"""Bracket notation, as used in dot-bracket and Stockholm files."""

from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np

from knotfold_tool.core.arrays import Indices
from knotfold_tool.core.errors import InputError
from knotfold_tool.core.pairs import Pairs

LETTER_BRACKETS = tuple(letter + letter.lower() for letter in ascii_uppercase)
BRACKETS = ("()", "[]", "{}", "<>", *LETTER_BRACKETS)
UNPAIRED = ".,:_-~"

_OPENER_BY_CLOSER = {closer: opener for opener, closer in map(tuple, BRACKETS)}
_OPENERS = frozenset(_OPENER_BY_CLOSER.values())


def format_brackets(length: int, pairs: Pairs, levels: Indices, brackets: Sequence[str] = BRACKETS) -> str:
    """Return ``length`` symbols, with each of ``pairs`` written as ``brackets[level]``."""
    symbols = ["."] * length
    for (i, j), level in zip(pairs.tolist(), levels.tolist(), strict=True):
        symbols[i], symbols[j] = brackets[level][0], brackets[level][1]
    return "".join(symbols)


def parse_dot_bracket(text: str) -> Pairs:
    """Return the pairs of a dot-bracket or WUSS string that has no strand separators.

    An upper-case letter opens a pair, and the same letter in lower case closes it.

    >>> parse_dot_bracket("(.[)]").tolist()
    [[0, 3], [2, 4]]
    """
    flat_pairs: list[int] = []
    stacks: dict[str, list[int]] = {}
    for index, symbol in enumerate(text):
        if symbol in UNPAIRED:
            continue
        if symbol in _OPENERS:
            stacks.setdefault(symbol, []).append(len(flat_pairs))
            flat_pairs += index, -1
        elif symbol not in _OPENER_BY_CLOSER:
            raise InputError(f"{symbol!r} at position {index + 1} of the structure is not a dot or a bracket")
        elif stack := stacks.get(_OPENER_BY_CLOSER[symbol]):
            flat_pairs[stack.pop() + 1] = index
        else:
            raise InputError(f"unbalanced brackets: {symbol!r} at position {index + 1} closes nothing")
    if any(stacks.values()):
        index = flat_pairs[flat_pairs.index(-1) - 1]
        raise InputError(f"unbalanced brackets: {text[index]!r} at position {index + 1} is never closed")
    return np.array(flat_pairs, dtype=np.int64).reshape(-1, 2)
