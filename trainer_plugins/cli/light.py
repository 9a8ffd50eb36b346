"""Two modules of `ordersum_hf` that the command needs before it loads torch, as importing the package would."""

import sys
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ordersum_hf.readers import formats
    from ordersum_hf.text import languages
else:
    # The same folder under another name, with no `__init__` to run.
    _bare = sys.modules["_ordersum_hf_bare"] = ModuleType("_ordersum_hf_bare")
    _bare.__path__ = list(find_spec("ordersum_hf").submodule_search_locations)
    formats = import_module("_ordersum_hf_bare.readers.formats")
    languages = import_module("_ordersum_hf_bare.text.languages")

__all__ = ["formats", "languages"]
