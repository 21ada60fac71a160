//! Checks every form with capstone.
