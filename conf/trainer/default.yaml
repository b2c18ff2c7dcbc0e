_target_: gri.skipgram.hardware.Hardware
accelerator: cpu  # or gpu
devices: 1  # processes on each node
num_nodes: 1
checkpoint_minutes: 5
merge_every: 2  # slabs between merges, when several processes run the fused engine
