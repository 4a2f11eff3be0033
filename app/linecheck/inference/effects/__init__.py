"""Average slopes, contrasts and means in the response's own units, for any kind of model."""
