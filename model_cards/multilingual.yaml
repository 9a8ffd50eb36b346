# The shipped `multilingual` checkpoint. The second form takes the very rows that it learned from (see docs/benchmarks.md).
#   ordersum train model_cards/multilingual.yaml
#   ordersum train model_cards/multilingual.yaml --local_data FOLDER
encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
head_from: small
preset: cnn_dailymail
freeze_encoder: true
window_size: 128  # The length that this encoder was trained at.
text_layout: prose
pooling: mean
sentence_layers: 2
sentence_features: true
precedence_head: true
word_head: true
demote: true
soft_labels: 0.5
head_dropout: 0.2
num_key_sentences: 7
sampling_factor: 2

train_mix:
  # The Hub's training split has its CNN stories first, and only Daily Mail ones after row 100,000.
  - {dataset_name: abisee/cnn_dailymail, dataset_config_name: "3.0.0", skip: 100000, rows: 600}
  - {dataset_name: abisee/cnn_dailymail, dataset_config_name: "3.0.0", rows: 150}
dataset_name: abisee/cnn_dailymail
dataset_config_name: "3.0.0"
local:
  train_mix:
    - {dataset_name: cnn_dailymail, where: {source: dailymail}, rows: 600}
    - {dataset_name: cnn_cased, rows: 150}
  dataset_name: cnn_dailymail
max_eval_samples: 300

output_dir: runs/multilingual
head_only: true
license: apache-2.0
num_train_epochs: 4
per_device_train_batch_size: 16
per_device_eval_batch_size: 32
learning_rate: 1e-3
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
