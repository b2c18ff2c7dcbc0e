# Stop when dev P@1 no longer rises. It is looked at `checks` times.
early_stopping:
  _target_: pytorch_lightning.callbacks.EarlyStopping
  monitor: dev/p1
  mode: max
  patience: 2  # checks with no gain
  min_delta: 0.0
