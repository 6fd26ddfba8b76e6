//! Settings as data, and the run that they describe.
