"""The versions that are saved with the results."""

import platform
from importlib import metadata

from kvote import __version__

PACKAGES = ("numpy", "scipy", "scikit-learn", "minisom", "pandas", "matplotlib")


def versions() -> dict[str, str]:
    own = {"kvote": __version__, "python": platform.python_version()}
    return own | {name: metadata.version(name) for name in PACKAGES}
