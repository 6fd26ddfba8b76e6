//! Reviews a diff or a pull request.
