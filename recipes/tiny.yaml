# All three stages on a tiny Qwen2.5-VL with random weights, in about a minute on a CPU, with no download.
# It learns its few examples by heart and nothing else: use it to check an installation.
model: random
lora: {rank: 32, alpha: 32}
precision: float32

recognition:
  data: [tiny/examples.jsonl]
  epochs: 4
  batch: 2
  learning_rate: 2.0e-3

# It stops while replies are still right only sometimes, so that their rewards vary.
reasoning:
  data: [tiny/examples.jsonl]
  epochs: 70
  batch: 2
  learning_rate: 5.0e-3

grpo:
  epochs: 3
  batch: 8
  learning_rate: 1.0e-4
  rollouts: 4
  temperature: 0.8
  reply_length: 96
