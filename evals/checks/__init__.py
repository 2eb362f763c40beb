"""`tasks check`: a task proves that it tells right programs from wrong ones, and gives nothing away."""
