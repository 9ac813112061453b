"""RNA secondary structure prediction, pseudoknots included.

The public names are listed in ``__init__.pyi``. Each is imported on first use.
"""

import os

import lazy_loader

# ONNX Runtime reads this when it is imported. Without it, it stores a device ID and uploads usage events.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
