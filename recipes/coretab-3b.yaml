# coretab-7b on the 3B model, for one 24 GB card. The batch is the same, and takes more passes.
#
#   gridsight train coretab-3b -o run/ \
#       --set recognition.data=rendered/examples.jsonl --set reasoning.data=annotated.jsonl
model: Qwen/Qwen2.5-VL-3B-Instruct
tuning: lora
lora: {rank: 8, alpha: 32}

recognition: &supervised
  epochs: 2
  batch: 256
  learning_rate: 2.0e-5
  weight_decay: 0.1
  betas: [0.9, 0.95]
  schedule: cosine
  warmup: 0.03
  max_length: 4096

reasoning:
  <<: *supervised

grpo:
  <<: *supervised
  learning_rate: 2.0e-6
  rollouts: 4
  temperature: 0.5
  kl: 0.05
  clip: 0.2
  reply_length: 1024
