# Ours: `proc`, with the context vector of each seed held at that of its translation.
_target_: gri.isomorphism.losses.Anchor
_partial_: true
init: false  # start each seed at its translation
rotation_every: 1  # steps of engine=exact between SVDs, each of which makes a GPU wait
