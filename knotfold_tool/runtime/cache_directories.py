"""The directories that hold compiled kernels."""

import os
import stat
from contextlib import suppress
from pathlib import Path

_INSTALLED_DIRECTORY = Path(__file__).parents[1] / "__pycache__" / "kernels"
_PERSISTENT_TEMP_DIRECTORY = Path("/var/tmp")


def list_readable_directories() -> list[Path]:
    """Return the directories from which machine code may be loaded, in order of precedence."""
    return _list_trusted_directories() + list(filter(_is_private, _list_user_directories()))


def create_writable_directories() -> list[Path]:
    """Create and return the directories for new machine code. The list is empty if none is writable.

    This is the configured directory, or else the installation. If neither is writable, it is both of the
    per-user directories, because a cluster job may lose either HOME or ``/var/tmp`` when it ends.
    """
    for directory in _list_trusted_directories():
        with suppress(OSError):
            directory.mkdir(parents=True, exist_ok=True)
            if os.access(directory, os.W_OK):
                return [directory]
    directories = _list_user_directories()
    for directory in directories:
        with suppress(OSError):
            directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    return [
        directory for directory in directories if _is_private(directory) and os.access(directory, os.W_OK)
    ]


def _list_trusted_directories() -> list[Path]:
    configured = os.environ.get("KNOTFOLD_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    return [Path(configured), _INSTALLED_DIRECTORY] if configured else [_INSTALLED_DIRECTORY]


def _list_user_directories() -> list[Path]:
    cache_home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    directories = [cache_home / "knotfold-tool"] if cache_home.is_absolute() else []
    if os.name == "posix":
        directories.append(_PERSISTENT_TEMP_DIRECTORY / f"knotfold-tool-{os.getuid()}")
    return directories


def _is_private(directory: Path) -> bool:
    """Return whether `directory` is no symbolic link, is owned by this user, and is writable by no other."""
    try:
        status = directory.lstat()
    except OSError:
        return False
    is_exclusive = os.name != "posix" or (status.st_uid == os.getuid() and not status.st_mode & 0o022)
    return is_exclusive and stat.S_ISDIR(status.st_mode)
