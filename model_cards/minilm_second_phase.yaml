# The paper's second phase, after minilm.yaml, on stories that it did not see.
#   ordersum train model_cards/minilm_second_phase.yaml [--local_data FOLDER]
# Add `--reranker colo` for CoLo, or `--reranker none` for the extractor, each with an --output_dir of its own.
# `--sampling_factor 2` did best of the settings that docs/evidence.md compares.
model: runs/minilm
reranker: ordersum

train_mix:
  - {dataset_name: abisee/cnn_dailymail, dataset_config_name: "3.0.0", skip: 108000, rows: 2000}
dataset_name: abisee/cnn_dailymail
dataset_config_name: "3.0.0"
local:
  train_mix:
    - {dataset_name: cnn_dailymail, where: {source: dailymail}, skip: 8000, rows: 2000}
  dataset_name: cnn_dailymail
max_eval_samples: 500

output_dir: runs/minilm-ordersum
num_train_epochs: 1
first_phase_steps: 0
per_device_train_batch_size: 4
gradient_accumulation_steps: 2
learning_rate: 5e-5
head_learning_rate: 5e-4
warmup_steps: 0.1
save_strategy: no
logging_steps: 20
dataloader_pin_memory: false
seed: 0
