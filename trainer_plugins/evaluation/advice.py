"""Says when a run has ended no better than the lead, and what to try."""

from collections.abc import Mapping
from typing import Any

from transformers.utils import logging

from ordersum_hf.configuration_ordersum import OrderSumConfig

logger = logging.get_logger("transformers.ordersum")


def check_against_lead(metrics: Mapping[str, float], name: str, config: OrderSumConfig, args: Any) -> None:
    """`metrics` are the final model's on the validation set `name`, without a prefix."""
    if "rouge1" not in metrics or metrics["rouge1"] > metrics["lead_rouge1"]:
        return
    remedies = ["more rows or epochs"]
    if config.pooling == "marker":
        remedies.insert(0, "from_encoder(name, preset='auto'), since the paper's model needs tens of thousands of rows")
        if config.sentence_marker_id is None:
            remedies.insert(0, "sentence_marker_id='auto' and raw rows, since start tokens all get one state")
    elif not config.sentence_layers:
        remedies.insert(0, "starting from ordersum_hf.checkpoint('small'), which needs fewer rows")
    if args.learning_rate != type(args).learning_rate:
        remedies.append("leaving learning_rate unset, or head_learning_rate=1e-3")
    logger.warning(
        f"On {name}, this model is no better than the lead: ROUGE-1 {metrics['rouge1']:.1f} against "
        f"{metrics['lead_rouge1']:.1f} for as many first sentences. Try {'; or '.join(remedies)}."
    )
