//! Metrics, result files, reports and plots.
