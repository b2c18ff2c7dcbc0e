# Weights & Biases, beside history.csv. With no key or no network it logs offline.
_target_: gri.reporting.wandb_tracking.WandbTracker
project: null  # by default WANDB_PROJECT, or else gri
entity: null  # by default WANDB_ENTITY, or else your own
group: null  # in a sweep, by default the name of its folder
tags: []
offline: false  # true never uses the network
