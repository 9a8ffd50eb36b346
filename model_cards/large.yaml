# The shipped `large` checkpoint, which learns a reader's picks. large.md has the commands, of which this is the last:
#   ordersum train model_cards/large.yaml --local_data runs/data
model: runs/large_with_cues

# Without --local_data it learns from news alone. The Hub's training split has only Daily Mail stories after row 100,000.
train_mix:
  - {dataset_name: abisee/cnn_dailymail, dataset_config_name: "3.0.0", skip: 100000, rows: 200}
dataset_name: abisee/cnn_dailymail
dataset_config_name: "3.0.0"
local:
  train_mix:
    - {dataset_name: picks, where: {language: en}, rows: 600}
    # A story is costly to encode, so each counts five times.
    - &news {dataset_name: cnn_dailymail, where: {source: dailymail}, rows: 200}
    - *news
    - *news
    - *news
    - *news
    - {dataset_name: scitldr, rows: 80}
  dataset_name: cnn_dailymail
max_eval_samples: 150

output_dir: runs/large
head_only: true
license: apache-2.0
num_train_epochs: 2
per_device_train_batch_size: 8
train_sampling_strategy: group_by_length
per_device_eval_batch_size: 8
learning_rate: 3e-4
warmup_steps: 0.05
weight_decay: 0.01
first_phase_steps: 0
loss_weights: {ranking: 0.004, precedence: 1, word: 3, reader: 0.2}
eval_strategy: no
save_strategy: no
logging_steps: 20
dataloader_pin_memory: false
seed: 0
