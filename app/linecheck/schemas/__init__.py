"""The shapes of requests and answers: the source of the OpenAPI document."""
