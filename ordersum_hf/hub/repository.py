"""Where a model's files are, and what it takes to fetch them."""

import os
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from transformers.utils import CONFIG_NAME, cached_file, extract_commit_hash

from ..configuration_ordersum import OrderSumConfig

# These go with the caller to every repository. A revision and a subfolder belong to one.
_ACCESS = ("cache_dir", "force_download", "local_files_only", "proxies", "token", "trust_remote_code")
HUB_OPTIONS = (*_ACCESS, "revision", "subfolder")
Loaded = TypeVar("Loaded")


@dataclass(frozen=True)
class Repository:
    """A Hub repository or a folder. It is never saved, since `access` may hold a token."""

    name: str = ""
    revision: str | None = None
    subfolder: str | None = None
    access: Mapping[str, Any] = field(default_factory=dict, repr=False)
    edition: str | None = None
    """The shipped adapter that is merged into this repository's weights, if one is. See `bases`."""

    @classmethod
    def of(cls, name: Any, options: Mapping[str, Any]) -> "Repository":
        """From the arguments of a `from_pretrained` call."""
        name = os.fspath(name or "")
        access = {key: options[key] for key in _ACCESS if options.get(key) is not None}
        where = os.path.abspath(name) if os.path.isdir(name) else name
        return cls(where, options.get("revision"), options.get("subfolder") or None, access)

    @property
    def download_options(self) -> dict[str, Any]:
        access = {key: value for key, value in self.access.items() if key != "trust_remote_code"}
        return access | {"revision": self.revision, "subfolder": self.subfolder or ""}

    def file(self, filename: str) -> Path | None:
        """None if the repository has no such file."""
        found = cached_file(self.name, filename, _raise_exceptions_for_missing_entries=False, **self.download_options)
        return Path(found) if found else None

    def load(self, loader: Callable[..., Loaded], **options: Any) -> Loaded:
        """Call a `from_pretrained`."""
        return loader(self.name, **{**self.access, **self.download_options, **options})

    def pinned(self, by_file: str = CONFIG_NAME) -> "Repository":
        """At the commit that its revision names now. A folder has none."""
        if os.path.isdir(self.name):
            return replace(self, revision=None)
        return replace(self, revision=extract_commit_hash(str(self.file(by_file)), None))

    def recorded(self, name: str, revision: str | None, subfolder: str | None) -> "Repository":
        """Another repository that a checkpoint names, opened with the same access.

        A mirror, an offline cache or a squashed history may lack the recorded commit and still have the same weights.
        """
        other = Repository(name, revision, subfolder, self.access)
        if revision and not os.path.isdir(name):
            try:
                cached_file(name, CONFIG_NAME, **other.download_options)
            except OSError:
                other = replace(other, revision=None)
                cached_file(name, CONFIG_NAME, **other.download_options)
                warnings.warn(f"{name} cannot be had at commit {revision}, so its main branch is used.", stacklevel=2)
        return other

    def encoder(self, config: OrderSumConfig) -> "Repository":
        """Where the model's encoder came from."""
        return self.recorded(str(config.encoder_name), config.encoder_revision, config.encoder_subfolder)
