# CoReTab, with the paper's values. It gives no schedule, warm-up, clipping or reply length; those are ours.
#
#   gridsight train coretab-7b -o run/ \
#       --set recognition.data=rendered/examples.jsonl --set reasoning.data=annotated.jsonl
model: Qwen/Qwen2.5-VL-7B-Instruct
tuning: lora
lora: {rank: 8, alpha: 32}
deepspeed: zero2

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
