"""CPU seconds for PNG layouts of several kinds of structure, at two lengths.

python benchmarks/drawing.py
"""

import io
import time
from collections.abc import Callable

from knotfold_tool.core.structure import Structure
from knotfold_tool.draw import draw_layout
from knotfold_tool.draw.saving import write_figures

LENGTHS = (3_040, 30_400)
TRNA = "(((((((..((((...[[...)))).(((((.......))))).....(((((.]]....))))))))))))...."
H_TYPE_KNOT = "(((((..[[[[[)))))......]]]]]...."


def repeat_unit(unit: str) -> Callable[[int], str]:
    return lambda length: unit * (length // len(unit))


def nest_unit(opening: str, closing: str) -> Callable[[int], str]:
    def build_dot_bracket(length: int) -> str:
        count = length // len(opening + closing)
        return opening * count + "...." + closing * count

    return build_dot_bracket


SHAPES = {
    "tRNAs with kissing loops": repeat_unit(TRNA),
    "H-type pseudoknots": repeat_unit(H_TYPE_KNOT),
    "nested internal loops": nest_unit("(" * 15 + "..", "." + ")" * 15),
    "nested multiloops": nest_unit("(((((((..(((((....))))).", "..)))))))"),
    "unpaired": repeat_unit("."),
}


def measure_seconds(dot_bracket: str) -> float:
    structure = Structure.from_dot_bracket("A" * len(dot_bracket), dot_bracket)
    start = time.process_time()
    write_figures([draw_layout(structure)], io.BytesIO(), "png")
    return time.process_time() - start


def main() -> None:
    measure_seconds(TRNA)
    print("structure", *(f"{length:,} nt" for length in LENGTHS), sep="\t")
    for name, build_dot_bracket in SHAPES.items():
        seconds = [f"{measure_seconds(build_dot_bracket(length)):.1f}" for length in LENGTHS]
        print(name, *seconds, sep="\t", flush=True)


if __name__ == "__main__":
    main()
