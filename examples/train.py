"""Trains a summarizer from a plain encoder with default arguments, scores it beside the lead, and uses it.

python examples/train.py            # on SciTLDR, which it downloads
python examples/train.py my-data    # on a Hub dataset or a folder, with train and validation splits
"""

import argparse

from datasets import load_dataset
from scitldr import load_scitldr
from transformers import TrainingArguments, pipeline

from ordersum_hf import OrderSumForExtractiveSummarization
from trainer_plugins import OrderSumTrainer

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("data", nargs="?")
parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
parser.add_argument("--output_dir", default="my-summarizer")
args = parser.parse_args()

data = load_dataset(args.data) if args.data else load_scitldr()
trainer = OrderSumTrainer(
    model=OrderSumForExtractiveSummarization.from_encoder(args.encoder, preset="auto"),
    args=TrainingArguments(args.output_dir),
    train_dataset=data["train"],
    eval_dataset=data["validation"],
)
trainer.train()
metrics = trainer.evaluate()
trainer.save_model()
print(f"ROUGE-1 {metrics['eval_rouge1']:.1f}, where the lead has {metrics['eval_lead_rouge1']:.1f}")

abstract = (
    "Harbour piers are inspected by divers, which is slow and costly. We propose a method that finds cracks in them "
    "from sonar images alone. On twelve piers, it found nine in ten of the cracks that divers did."
)
print(pipeline("ordersum", model=args.output_dir)(abstract, num_sentences=1)[0]["summary_text"])
