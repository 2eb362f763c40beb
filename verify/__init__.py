"""The verifier. Data in, verdict out: no model and no sandbox."""
