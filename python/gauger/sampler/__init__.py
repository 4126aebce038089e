"""`python -m gauger.sampler` is gauger-sampler that can also run collectors written in Python."""
