//! Formatting of values for users.

pub mod numbers;
