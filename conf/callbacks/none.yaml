# No callback but the loss. A file here gives each Lightning callback a name.
