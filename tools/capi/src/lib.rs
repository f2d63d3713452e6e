//! The C API of throng.
