//! The explicit state graph, and what is computed on it.
