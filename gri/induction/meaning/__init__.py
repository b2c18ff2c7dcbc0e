"""What words mean, from the vectors and the company of all their forms."""
