# The shipped `small` checkpoint. The second form takes the very rows that it learned from (see docs/benchmarks.md).
#   ordersum train model_cards/small.yaml
#   ordersum train model_cards/small.yaml --local_data FOLDER
encoder: sentence-transformers/all-MiniLM-L6-v2
preset: cnn_dailymail
freeze_encoder: true
pooling: mean
sentence_layers: 2
sentence_features: true
precedence_head: true
word_head: true
coverage_weight: 0.35
demote: true
soft_labels: 0.5
head_dropout: 0.2
num_key_sentences: 7
sampling_factor: 2

# Daily Mail stories are most of the benchmark; the cased CNN ones teach it text as people write it.
train_mix:
  # The Hub's training split has its CNN stories first, and only Daily Mail ones after row 100,000.
  - {dataset_name: abisee/cnn_dailymail, dataset_config_name: "3.0.0", skip: 100000, rows: 8500}
  - {dataset_name: abisee/cnn_dailymail, dataset_config_name: "3.0.0", rows: 1500}
dataset_name: abisee/cnn_dailymail
dataset_config_name: "3.0.0"
local:
  train_mix:
    - {dataset_name: cnn_dailymail, where: {source: dailymail}, rows: 8500}
    - {dataset_name: cnn_cased, rows: 1500}
  dataset_name: cnn_dailymail
max_eval_samples: 1500

output_dir: runs/small
head_only: true
license: apache-2.0
num_train_epochs: 6
per_device_train_batch_size: 16
train_sampling_strategy: group_by_length
per_device_eval_batch_size: 32
learning_rate: 1.5e-3
warmup_steps: 0.05
weight_decay: 0.01
first_phase_steps: 0.05
ranking_loss_weight: 0.008
precedence_loss_weight: 0.8
word_loss_weight: 3
eval_strategy: epoch
save_strategy: epoch
save_total_limit: 1
logging_steps: 100
load_best_model_at_end: true
metric_for_best_model: rougeL
dataloader_pin_memory: false
seed: 0
