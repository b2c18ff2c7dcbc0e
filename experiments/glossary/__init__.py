"""What headwords, phrases, corrections and aligned seeds are worth."""
