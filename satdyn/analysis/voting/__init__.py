"""What k samples of a problem buy, when a policy picks one answer from them."""
