"""From mapped vectors to ranked translations."""
