# TableLLM, with the paper's model, mix, rate and batch. The other values are ours.
# All of the 8B weights train, which takes eight 80 GB cards; for one, add --set tuning=lora and a higher rate.
#
#   gridsight train tablellm-8b -o run/ --set reasoning.data=annotated.jsonl
model: meta-llama/Llama-3.1-8B-Instruct
tuning: full
deepspeed: zero2

reasoning:
  mix: {document: 1, spreadsheet: 1}
  epochs: 2
  batch: 128
  learning_rate: 5.0e-6
  weight_decay: 0
  betas: [0.9, 0.95]
  schedule: cosine
  warmup: 0.03
  max_length: 4096
