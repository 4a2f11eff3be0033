"""R's formula language: text → terms → design matrix. The caller's text is never evaluated as code."""
