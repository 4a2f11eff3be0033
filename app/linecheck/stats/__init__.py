"""Statistics on plain arrays. Throughout, `q` is an (n, p) orthonormal basis of the model and `e` its residuals."""
