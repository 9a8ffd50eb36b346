# The paper's first phase at a size for one CPU core: every weight of MiniLM-L6, the linear head, and no additions.
#   ordersum train model_cards/minilm.yaml [--local_data FOLDER]
# minilm_second_phase.yaml goes on from it, and docs/evidence.md has the results.
encoder: sentence-transformers/all-MiniLM-L6-v2
preset: cnn_dailymail
reranker: none
window_size: 320
long_documents: truncate
encoder_dropout: false

# The Hub's training split has only Daily Mail stories after row 100,000.
train_mix:
  - {dataset_name: abisee/cnn_dailymail, dataset_config_name: "3.0.0", skip: 100000, rows: 8000}
dataset_name: abisee/cnn_dailymail
dataset_config_name: "3.0.0"
local:
  train_mix:
    - {dataset_name: cnn_dailymail, where: {source: dailymail}, rows: 8000}
  dataset_name: cnn_dailymail
max_eval_samples: 500

output_dir: runs/minilm
num_train_epochs: 1
per_device_train_batch_size: 4
gradient_accumulation_steps: 3
learning_rate: 1e-4
head_learning_rate: 1e-3
warmup_steps: 0.1
save_steps: 100
save_total_limit: 1
logging_steps: 20
dataloader_pin_memory: false
seed: 0
