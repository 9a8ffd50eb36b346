# The shipped `small` checkpoint. model_cards/tiny_start.yaml says how to make runs/data.
#   python -m model_cards.without_phrases runs/tiny_without_phrases
#   ordersum train model_cards/small.yaml --local_data runs/data
encoder: google-t5/t5-small
head_from: runs/tiny_without_phrases
preset: cnn_dailymail
freeze_encoder: true
text_layout: prose
pooling: mean
sentence_layers: 2
sentence_features: true
structure_features: true
cue_features: true
precedence_head: true
word_head: true
word_vectors: true
reader_head: true
coverage_weight: 0.5
demote: true
grow_summaries: true
soft_labels: 0.5
head_dropout: 0.3
num_key_sentences: 7
sampling_factor: 2
query_match_weight: 0.75
answer_floor: 0.005
answer_gate: 0.03

# Without --local_data it learns from news alone. The Hub's training split has only Daily Mail stories after row 100,000.
train_mix:
  - {dataset_name: abisee/cnn_dailymail, dataset_config_name: "3.0.0", skip: 100000, rows: 700}
  - {dataset_name: abisee/cnn_dailymail, dataset_config_name: "3.0.0", rows: 300}
dataset_name: abisee/cnn_dailymail
dataset_config_name: "3.0.0"
local:
  train_mix:
    - {dataset_name: picks, where: {language: en}}
    - {dataset_name: own_picks, where: {source: [qmsum, xsum, wikipedia_en, pmc, squad, scitldr]}, rows: 400}
    - {dataset_name: cnn_dailymail, where: {source: dailymail}, rows: 700}
    - {dataset_name: cnn_cased, rows: 300}
    - {dataset_name: wikipedia_en, rows: 120}
    - {dataset_name: pmc, rows: 35}
    - {dataset_name: scitldr, rows: 200}
  dataset_name: picks
max_eval_samples: 500
vector_cache_gb: 20

output_dir: runs/small
head_only: true
license: apache-2.0
num_train_epochs: 3
per_device_train_batch_size: 16
train_sampling_strategy: group_by_length
per_device_eval_batch_size: 32
learning_rate: 2.5e-4
warmup_steps: 0.1
weight_decay: 0.01
first_phase_steps: 0
loss_weights: {ranking: 0.004, precedence: 0.4, word: 2, reader: 0.2}
eval_strategy: epoch
save_strategy: no
logging_steps: 20
dataloader_pin_memory: false
seed: 0
