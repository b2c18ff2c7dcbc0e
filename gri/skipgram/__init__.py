"""Skip-gram training: one Lightning module, and the engines that do its arithmetic."""
