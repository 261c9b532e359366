//! What compilers say of their optimizations.
//!
//! `llvm` and `gcc` read the records that they write to files, and `log` reads the remarks that they
//! print. Each makes a `remark` of every one, and gives it to the `collector`. `ir_dump` reads the
//! program as LLVM prints it between passes.

mod collector;
pub(crate) mod gcc;
pub(crate) mod ir_dump;
pub(crate) mod llvm;
pub(crate) mod log;
mod message;
mod remark;
