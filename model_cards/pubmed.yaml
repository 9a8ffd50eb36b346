# The paper's run on PubMed, for a GPU:
#   ordersum train model_cards/pubmed.yaml
encoder: facebook/bart-large
preset: pubmed
window_size: 512
long_documents: truncate
sampling_factor: 2  # 72 of 60,480 candidates.

# The paper reads introductions. These are whole articles, of which truncation keeps the opening.
dataset_name: ccdv/pubmed-summarization
dataset_config_name: section

# Eq. 10 with 10,000 warm-up steps: lr0 of 2e-3 and then 1e-3 are peak rates of 2e-5 and 1e-5.
lr_scheduler_type: inverse_sqrt
warmup_steps: 10000
learning_rate: 2.0e-5
second_phase_learning_rate: 1.0e-5
weight_decay: 0.0
max_grad_norm: 1.0
# Three epochs of 119,924 rows, as in the authors' config, and then the paper's 7,000 steps.
first_phase_steps: 11244
max_steps: 18244
# A batch of 32 on one GPU. Divide the accumulation by the number of GPUs.
per_device_train_batch_size: 4
gradient_accumulation_steps: 8
activation_checkpointing: true
bf16: true
dataloader_num_workers: 4
num_proc: 8

output_dir: runs/pubmed
eval_strategy: steps
eval_steps: 1000
save_strategy: steps
save_steps: 1000
save_total_limit: 2
logging_steps: 100
load_best_model_at_end: true
metric_for_best_model: rougeL
