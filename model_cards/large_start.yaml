# The head that `large` starts from: that of `tiny`, after one more epoch, on more news and with more weight on order.
#   ordersum train model_cards/large_start.yaml --local_data FOLDER
# The shipped weights began from `tiny` as release 239d34e has it, which runs/tiny_start stands in for.
model: runs/tiny_start
precedence_sentences: 16

# Without --local_data it learns from news alone. The Hub's training split has only Daily Mail stories after row 100,000.
train_mix:
  - {dataset_name: abisee/cnn_dailymail, dataset_config_name: "3.0.0", skip: 100000, rows: 30000}
  - {dataset_name: abisee/cnn_dailymail, dataset_config_name: "3.0.0", rows: 7500}
local:
  train_mix:
    - {dataset_name: cnn_dailymail}
    - {dataset_name: cnn_cased}
    - {dataset_name: wikipedia_en, rows: 1200}
    - {dataset_name: pmc, rows: 250}
    - {dataset_name: scitldr, rows: 800}

output_dir: runs/large_start
head_only: true
num_train_epochs: 1
per_device_train_batch_size: 16
train_sampling_strategy: group_by_length
learning_rate: 7e-4
warmup_steps: 0.05
weight_decay: 0.01
first_phase_steps: 0
loss_weights: {ranking: 0.008, precedence: 3, word: 3}
save_strategy: "no"
logging_steps: 200
dataloader_pin_memory: false
seed: 0
