"""What each predictor does to the response, in numbers, sentences and plots."""
