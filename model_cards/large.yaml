# The shipped `large` checkpoint. Run from the repository's root, with the data that docs/benchmarks.md describes:
#   ordersum train model_cards/large.yaml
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
soft_labels: 0.5
head_dropout: 0.2
num_key_sentences: 7
sampling_factor: 2

train_mix:
  - {dataset_name: ../shared/data/cnn_dailymail, where: {source: dailymail}, rows: 2100}
  - {dataset_name: ../shared/data/cnn_cased, rows: 200}
dataset_name: ../shared/data/cnn_dailymail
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
