"""A card's metadata in the forms that the Hub accepts. It refuses a whole push for one value in another form."""

import os
import re
import warnings
from collections.abc import Iterable
from typing import Any

import langcodes

from ordersum_hf.text.languages import splitter_language

_LICENSES = """afl-3.0 agpl-3.0 apache-2.0 apple-amlr apple-ascl artistic-2.0 bigcode-openrail-m
bigscience-bloom-rail-1.0 bigscience-openrail-m bsd bsd-2-clause bsd-3-clause bsd-3-clause-clear bsl-1.0 c-uda cc
cc-by-2.0 cc-by-2.5 cc-by-3.0 cc-by-4.0 cc-by-nc-2.0 cc-by-nc-3.0 cc-by-nc-4.0 cc-by-nc-nd-3.0 cc-by-nc-nd-4.0
cc-by-nc-sa-2.0 cc-by-nc-sa-3.0 cc-by-nc-sa-4.0 cc-by-nd-4.0 cc-by-sa-3.0 cc-by-sa-4.0 cc0-1.0 cdla-permissive-1.0
cdla-permissive-2.0 cdla-sharing-1.0 creativeml-openrail-m ecl-2.0 epl-1.0 epl-2.0 etalab-2.0 eupl-1.1 eupl-1.2 gemma
gfdl gpl gpl-2.0 gpl-3.0 isc lgpl lgpl-2.1 lgpl-3.0 lgpl-lr llama2 llama3 llama3.1 llama3.2 llama3.3 llama4 lppl-1.3c
mit mpl-2.0 ms-pl ncsa odbl odc-by ofl-1.1 openmdw-1.0 openrail openrail++ osl-3.0 other pddl postgresql unknown
unlicense wtfpl zlib""".split()
_HUB_ADDRESS = re.compile(r"^(?:https://(?:huggingface|hf)\.co|hf:/)/(?:datasets/)?")
_HUB_ID = re.compile(r"(?!.*(?:--|\.\.|\.git$))(?:\b[\w.-]+\b/)?\b[\w.-]{1,96}\b", re.ASCII)
_IN_THE_CACHE = re.compile(r"[\\/]models--([^\\/]+)[\\/]snapshots[\\/]")
# `tiny`'s word vectors are distilled from it. A table's config names no encoder, since none is ever fetched.
_TABLE_SOURCE = "sentence-transformers/all-MiniLM-L6-v2"


def language_fields(tags: Iterable[str]) -> dict[str, list[str]]:
    """`language` takes only bare codes.

    >>> language_fields(["pt_br", "DEU", "multilingual"])
    {'language': ['pt', 'de', 'multilingual'], 'language_bcp47': ['pt-BR']}
    """
    tags = [tag.strip().lower() for tag in tags]
    codes = [tag if tag in ("multilingual", "code") else splitter_language(tag).partition("-")[0] for tag in tags]
    whole = [langcodes.standardize_tag(tag) for tag in tags if re.search("[-_]", tag) and langcodes.tag_is_valid(tag)]
    return {key: list(dict.fromkeys(own)) for key, own in {"language": codes, "language_bcp47": whole}.items() if own}


def license_fields(given: str | None) -> dict[str, str]:
    """
    >>> [license_fields(name)["license"] for name in ("Apache License, Version 2.0", "GPLv3", "CC BY-SA 4.0")]
    ['apache-2.0', 'gpl-3.0', 'cc-by-sa-4.0']
    """
    if not given:
        return {}
    if known := {_spelling(name): name for name in _LICENSES}.get(_spelling(given)):
        return {"license": known}
    name = "-".join(re.findall(r"[a-z0-9.]+", given.lower())) or "custom"
    warnings.warn(f"The Hub has no license {given!r}, so the card says 'other', named {name!r}.", stacklevel=2)
    return {"license": "other", "license_name": name}


def _spelling(name: str) -> str:
    return re.sub(r"\b(?:the|licen[cs]e|version)\b|v(?=\.?\d)\.?|\.0\b|[\s,_-]", "", name.lower())


def hub_id(name: Any) -> str | None:
    """The repository that an id, its address or its folder in the cache names. None for anything else."""
    name = os.fspath(name or "")
    if cached := _IN_THE_CACHE.search(name):
        return cached[1].replace("--", "/")
    bare = _HUB_ADDRESS.sub("", name).rstrip("/")
    return bare if _HUB_ID.fullmatch(bare) and not os.path.exists(name) else None


def base_model(named: str | None, model: Any, own_id: str | None) -> str | None:
    """The nearest ancestor on the Hub: for a shipped checkpoint or a folder, that is its encoder."""
    encoder = _TABLE_SOURCE if model.config.has_table else model.config.encoder_name
    return next((own for own in map(hub_id, (named, model.name_or_path, encoder)) if own not in (None, own_id)), None)
