# Other arguments of Lightning's Trainer are added with +, as in +trainer.detect_anomaly=true.
# They apply to the source: the target is trained plainly, and cached.
_target_: gri.skipgram.hardware.configured
accelerator: cpu  # or gpu
devices: 1  # processes on each node
num_nodes: 1
checkpoint_minutes: 5
merge_every: 2  # slabs between merges, when several processes run the fused engine
max_steps: null  # end after so many slabs of the text, over which the rate then falls
