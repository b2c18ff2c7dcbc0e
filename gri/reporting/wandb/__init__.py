"""What gri shows in wandb."""
