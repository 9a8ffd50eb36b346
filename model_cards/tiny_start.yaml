# The first stage of `tiny`, which learns from written summaries. model_cards/tiny.yaml goes on from it.
#   python -m model_cards.tiny_table runs/table --data FOLDER
#   python -m model_cards.picks_rows rows runs/data --data FOLDER
#   ordersum train model_cards/tiny_start.yaml --local_data runs/data
encoder: runs/table
preset: cnn_dailymail
freeze_encoder: true
pooling: mean
sentence_layers: 2
sentence_features: true
structure_features: true
cue_features: true
precedence_head: true
word_head: true
reader_head: true
coverage_weight: 0.5
demote: true
grow_summaries: true
soft_labels: 0.5
head_dropout: 0.1
num_key_sentences: 7
sampling_factor: 2

# Without --local_data it learns from news alone. The Hub's training split has only Daily Mail stories after row 100,000.
train_mix:
  - {dataset_name: abisee/cnn_dailymail, dataset_config_name: "3.0.0", skip: 100000, rows: 16000}
  - {dataset_name: abisee/cnn_dailymail, dataset_config_name: "3.0.0", rows: 4000}
dataset_name: abisee/cnn_dailymail
dataset_config_name: "3.0.0"
local:
  train_mix:
    - {dataset_name: cnn_dailymail, where: {source: dailymail}, rows: 16000}
    - {dataset_name: cnn_cased, rows: 4000}
    - {dataset_name: wikipedia_en, rows: 2500}
    - {dataset_name: pmc, rows: 700}
    - {dataset_name: scitldr, rows: 1200}
    - {dataset_name: qmsum, where: {general: true}}
    - {dataset_name: squality, where: {general: true}}
  dataset_name: cnn_dailymail
max_eval_samples: 500

output_dir: runs/tiny_start
head_only: true
license: apache-2.0
num_train_epochs: 2
per_device_train_batch_size: 16
train_sampling_strategy: group_by_length
per_device_eval_batch_size: 32
learning_rate: 1.5e-3
warmup_steps: 0.05
weight_decay: 0.01
first_phase_steps: 0.02
loss_weights: {ranking: 0.008, precedence: 0.8, word: 3, reader: 0}
eval_strategy: no
save_strategy: epoch
logging_steps: 100
dataloader_pin_memory: false
seed: 0
