"""From mapped vectors to ranked translations and their scores."""
