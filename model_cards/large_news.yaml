# The second stage of `large`, which learns from written summaries. large.md has all the commands.
#   ordersum train model_cards/large_news.yaml --local_data FOLDER
encoder: facebook/bart-large-cnn
head_from: runs/large_start
preset: cnn_dailymail
freeze_encoder: true
window_size: 1024
long_documents: truncate_if_asked
text_layout: prose
pooling: mean
sentence_layers: 2
sentence_features: true
structure_features: true
precedence_head: true
precedence_sentences: 16
word_head: true
word_vectors: true
coverage_weight: 0.55
demote: true
grow_summaries: true
soft_labels: 0.5
head_dropout: 0.2
num_key_sentences: 7
sampling_factor: 2
query_match_weight: 0.75
answer_floor: 0.02
answer_gate: 0.05

# Without --local_data it learns from news alone. The Hub's training split has only Daily Mail stories after row 100,000.
train_mix:
  - {dataset_name: abisee/cnn_dailymail, dataset_config_name: "3.0.0", rows: 1000}
  - {dataset_name: abisee/cnn_dailymail, dataset_config_name: "3.0.0", skip: 100000, rows: 5000}
dataset_name: abisee/cnn_dailymail
dataset_config_name: "3.0.0"
local:
  # The head's first layer is fitted on the first 2,000 rows, so the rarer kinds come first.
  train_mix:
    - {dataset_name: pmc, rows: 50}
    - {dataset_name: wikipedia_en, rows: 300}
    - {dataset_name: cnn_cased, rows: 450}
    - {dataset_name: cnn_dailymail, where: {source: dailymail}, rows: 3600}
    - {dataset_name: scitldr, rows: 1650}
    # A paper is costly to encode, so each counts three times.
    - {dataset_name: pmc, rows: 50}
    - {dataset_name: pmc, rows: 50}
  dataset_name: cnn_dailymail
max_eval_samples: 600
vector_cache_gb: 40

output_dir: runs/large_news
head_only: true
license: apache-2.0
num_train_epochs: 2
per_device_train_batch_size: 16
train_sampling_strategy: group_by_length
per_device_eval_batch_size: 32
learning_rate: 7e-4
warmup_steps: 0.05
weight_decay: 0.01
first_phase_steps: 0
loss_weights: {ranking: 0.008, precedence: 2, word: 5}
eval_strategy: epoch
save_strategy: no
logging_steps: 100
dataloader_pin_memory: false
seed: 0
