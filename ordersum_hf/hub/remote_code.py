"""The copy of this package that a whole checkpoint carries, so that it loads without the package."""

from pathlib import Path

from ..configuration_ordersum import CODE_PREFIX, OrderSumConfig
from .flattening import flatten
from .shipped_weights import WEIGHTS

# Under "ordersum", transformers would demand trust_remote_code even from users who have the package.
REMOTE_TASK = "extractive-summarization"
_MODEL, _PIPELINE = "modeling_ordersum", "pipeline_ordersum"
# transformers fetches the modules that it sees imported. With all of them beside it, a model can be saved again.
_FETCH_THE_REST = f"\n\nif False:\n    from .{_PIPELINE} import OrderSumPipeline\n"


def own_code(config: OrderSumConfig) -> dict[str, str]:
    """The modules to write, by name. Points the config at them."""
    config.auto_map = {
        "AutoConfig": "configuration_ordersum.OrderSumConfig",
        "AutoModel": f"{_MODEL}.OrderSumForExtractiveSummarization",
    }
    config.custom_pipelines = {REMOTE_TASK: {"impl": f"{_PIPELINE}.OrderSumPipeline", "pt": ["AutoModel"]}}
    here = Path(__file__)
    if here.name.startswith(CODE_PREFIX):  # This is such a copy already.
        return flatten([here.with_name(f"{_PIPELINE}.py")], lambda file: file.stem)

    def name_of(file: Path) -> str:
        path = "__".join(file.relative_to(here.parents[1]).with_suffix("").parts)
        return path if path.endswith("_ordersum") else CODE_PREFIX + path

    modules = flatten([here.parents[1] / f"{_PIPELINE}.py"], name_of)
    modules[_MODEL] += _FETCH_THE_REST
    # As a module, the orderers and the judge of leaning go wherever the code goes.
    modules[name_of(here.with_name("shipped_weights.py"))] = f"WEIGHTS = {WEIGHTS!r}\n"
    return modules
