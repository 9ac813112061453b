"""Locating and loading trained models."""

from functools import lru_cache
from pathlib import Path

from knotfold_tool.core.errors import InputError, quote_text
from knotfold_tool.models.base import Model
from knotfold_tool.models.hybrid.model import Hybrid
from knotfold_tool.models.knotfold import KnotFold
from knotfold_tool.models.metadata import ModelInfo
from knotfold_tool.models.onnx_session import Network
from knotfold_tool.models.transufold import TransUFold
from knotfold_tool.runtime.background_compiler import BackgroundCompiler

ARCHITECTURES: dict[str, type[Model]] = {"hybrid": Hybrid, "knotfold": KnotFold, "transufold": TransUFold}
"""One model of each architecture is bundled, under the same name."""

_PACKAGE_DIRECTORY = Path(__file__).parent.parent


def create_background_compiler() -> BackgroundCompiler:
    """Return a compiler that builds the hybrid model's graph kernel beside its partition function."""
    return BackgroundCompiler(
        trigger_module="knotfold_tool.models.hybrid.tokens",
        target_module="knotfold_tool.models.hybrid.graph",
        script_module="knotfold_tool.models.hybrid.precompile",
    )


def resolve_model_path(name_or_path: str | Path) -> Path:
    """Return the ONNX file of a bundled model's name, or the given path. Raise ``InputError`` if absent."""
    if name_or_path in ARCHITECTURES:
        # The directory is inside the package in a wheel, and beside it in a checkout.
        directory = _PACKAGE_DIRECTORY / "onnx_models"
        if not directory.is_dir():
            directory = _PACKAGE_DIRECTORY.parent / "onnx_models"
        return directory / f"{name_or_path}.onnx"
    if not Path(name_or_path).is_file():
        raise InputError(
            f"no model {str(name_or_path)!r}: give an ONNX file or one of {', '.join(ARCHITECTURES)}"
        )
    return Path(name_or_path)


def load_model(name_or_path: str | Path = "hybrid", device: str = "auto") -> Model:
    """Load a model. The eight most recently used models stay in memory.

    Args:
        name_or_path: ``"hybrid"``, ``"knotfold"``, ``"transufold"`` or an exported ONNX file.
        device: ``"auto"``, ``"cpu"`` or ``"cuda"``.

    Returns:
        A model whose ``probabilities(sequence)`` gives base-pair probabilities without decoding.
    """
    path = resolve_model_path(name_or_path).absolute()
    return _load_cached(path, path.stat().st_mtime_ns, device)


@lru_cache(maxsize=8)
def _load_cached(path: Path, modification_time: int, device: str) -> Model:
    try:
        network = Network(path, device)
        info = ModelInfo.from_metadata(network.metadata, path)
        if info.architecture not in ARCHITECTURES:
            raise InputError(f"{path}: this model needs a newer knotfold-tool")
        return ARCHITECTURES[info.architecture](network, info)
    except (InputError, MemoryError, OSError):
        raise
    except Exception as error:  # ONNX Runtime's errors, and those of decoding metadata, share no base class.
        reason = quote_text(" ".join(str(error).split()), limit=200)
        raise InputError(f"{path}: not an ONNX model that can be run, or it is damaged ({reason})") from error
