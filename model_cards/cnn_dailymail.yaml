# The paper's run on CNN/DailyMail ("OrderSum 1024"), for a GPU:
#   ordersum train model_cards/cnn_dailymail.yaml
encoder: facebook/bart-large-cnn
preset: cnn_dailymail
window_size: 1024
long_documents: truncate
sampling_factor: null  # All 80 candidates. In a short second phase, 2 did better: see docs/evidence.md.

dataset_name: abisee/cnn_dailymail
dataset_config_name: "3.0.0"

# Eq. 10 with 10,000 warm-up steps: lr0 of 2e-3 and then 1e-3 are peak rates of 2e-5 and 1e-5.
lr_scheduler_type: inverse_sqrt
warmup_steps: 10000
learning_rate: 2.0e-5
second_phase_learning_rate: 1.0e-5
weight_decay: 0.0
max_grad_norm: 1.0
# Three epochs of 287,113 rows, as in the authors' config, and then the paper's 12,000 steps.
first_phase_steps: 26919
max_steps: 38919
# A batch of 32 on one GPU. Divide the accumulation by the number of GPUs.
per_device_train_batch_size: 4
gradient_accumulation_steps: 8
activation_checkpointing: true
bf16: true
dataloader_num_workers: 4
num_proc: 8

output_dir: runs/cnn_dailymail
eval_strategy: steps
eval_steps: 1000
save_strategy: steps
save_steps: 1000
save_total_limit: 2
logging_steps: 100
load_best_model_at_end: true
metric_for_best_model: rougeL
