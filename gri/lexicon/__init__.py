"""What people have said of translations, and what aligned lines show of them."""
