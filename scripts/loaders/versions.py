"""Names the versions of the loaders, which the table and the sweep must agree on."""

from importlib.metadata import version

PACKAGES = ["transformers", "compressed-tensors"]


def installed_versions() -> str:
    return ", ".join(f"{package} {version(package)}" for package in PACKAGES)
