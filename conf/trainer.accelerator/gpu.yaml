# @package _global_
# A group, so that `trainer.accelerator=gpu` can choose the default engine too. The Triton kernel
# has not run on a real GPU, so it is used only with engine=fused.
defaults:
  - override /engine: exact

trainer:
  accelerator: gpu
