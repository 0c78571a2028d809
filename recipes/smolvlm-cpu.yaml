# CoReTab's three stages on a model that a CPU can train: small batches at high rates, for a few hundred examples.
#
#   gridsight train smolvlm-cpu -o run/ \
#       --set recognition.data=rendered/examples.jsonl --set reasoning.data=annotated.jsonl
model: HuggingFaceTB/SmolVLM-256M-Instruct
tuning: lora
lora: {rank: 8, alpha: 32}
save_every: 10

recognition: &supervised
  epochs: 2
  batch: 4
  learning_rate: 5.0e-4
  weight_decay: 0.1
  betas: [0.9, 0.95]
  schedule: cosine
  warmup: 0.03
  max_length: 2048

reasoning:
  <<: *supervised
  epochs: 1

grpo:
  <<: *supervised
  epochs: 1
  batch: 16
  learning_rate: 5.0e-5
  rollouts: 4
  temperature: 1.0
  kl: 0.05
  clip: 0.2
  reply_length: 256
