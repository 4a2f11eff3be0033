"""Standard errors, intervals and joint tests, written once against the model protocol."""
