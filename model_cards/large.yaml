# The shipped `large` checkpoint. The second form takes the very rows that it learned from (see docs/benchmarks.md).
#   ordersum train model_cards/large.yaml
#   ordersum train model_cards/large.yaml --local_data FOLDER
encoder: facebook/bart-large-cnn
head_from: small
preset: cnn_dailymail
freeze_encoder: true
window_size: 1024
long_documents: truncate
text_layout: prose
pooling: mean
sentence_layers: 2
sentence_features: true
precedence_head: true
word_head: true
word_vectors: true
coverage_weight: 0.55
demote: true
grow_summaries: true
soft_labels: 0.5
head_dropout: 0.2
num_key_sentences: 7
sampling_factor: 2

train_mix:
  # The Hub's training split has its CNN stories first, and only Daily Mail ones after row 100,000.
  - {dataset_name: abisee/cnn_dailymail, dataset_config_name: "3.0.0", skip: 100000, rows: 2100}
  - {dataset_name: abisee/cnn_dailymail, dataset_config_name: "3.0.0", rows: 200}
dataset_name: abisee/cnn_dailymail
dataset_config_name: "3.0.0"
local:
  train_mix:
    - {dataset_name: cnn_dailymail, where: {source: dailymail}, rows: 2100}
    - {dataset_name: cnn_cased, rows: 200}
  dataset_name: cnn_dailymail
max_eval_samples: 200

output_dir: runs/large
head_only: true
license: apache-2.0
num_train_epochs: 3
per_device_train_batch_size: 16
train_sampling_strategy: group_by_length
per_device_eval_batch_size: 32
learning_rate: 5e-4
warmup_steps: 0.05
weight_decay: 0.01
first_phase_steps: 0
ranking_loss_weight: 0.008
precedence_loss_weight: 0.3
word_loss_weight: 3
eval_strategy: epoch
save_strategy: no
logging_steps: 20
dataloader_pin_memory: false
seed: 0
