//! How a call ends: a status for the code, and a message for people.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use throng::Error;

/// How a call ended. Later releases may add failures, so compare with `THRONG_STATUS_OK`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum Status {
    /// It succeeded.
    Ok = 0,
    /// An argument is null or cannot be used.
    Invalid = 1,
    /// A file could not be read.
    Io = 2,
    /// The bytes are not an archive, are damaged, or need a later release.
    BadArchive = 3,
    /// Nothing has the name, or several bones have it.
    UnknownName = 4,
    /// Something was made for another skeleton.
    WrongSkeleton = 5,
    /// An operation of a program cannot be done.
    BadProgram = 6,
    /// A buffer or list has the wrong size.
    WrongSize = 7,
    /// The character was removed, or belongs to another crowd.
    StaleCharacter = 8,
    /// Every row of the crowd is taken, or every place for a pose of the host's.
    Full = 9,
    /// The call does not fit the state of the crowd's frame.
    OutOfOrder = 10,
    /// A bug in throng. Free the handles that the call could change, and report the message.
    Internal = 11,
}

pub(crate) struct Failure(pub Status, pub String);

/// cbindgen:ignore
pub(crate) type Result<T> = std::result::Result<T, Failure>;

#[cold]
pub(crate) fn invalid(message: impl Into<String>) -> Failure {
    Failure(Status::Invalid, message.into())
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Io { .. } => Status::Io,
            Error::BadArchive { .. } => Status::BadArchive,
            Error::UnknownName { .. } | Error::AmbiguousBone { .. } => Status::UnknownName,
            Error::WrongSkeleton { .. } => Status::WrongSkeleton,
            Error::Program { .. } => Status::BadProgram,
            Error::WrongSize { .. } => Status::WrongSize,
            Error::StaleCharacter => Status::StaleCharacter,
            Error::Full { .. } | Error::HostPosesFull { .. } => Status::Full,
            _ => Status::Invalid,
        };
        Self(status, error.to_string())
    }
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// Runs the body of a C function, and keeps a panic from leaving it.
pub(crate) fn guard(body: impl FnOnce() -> Result<()>) -> Status {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => Status::Ok,
        Ok(Err(failure)) => record(failure),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
            record(Failure(Status::Internal, format!("a bug in throng: {text}; please report it")))
        }
    }
}

#[cold]
fn record(Failure(status, message): Failure) -> Status {
    // A thread that is ending has nowhere left to keep a message.
    let _ = MESSAGE.try_with(|kept| {
        kept.replace(CString::new(message.replace('\0', "\\0")).unwrap_or_default())
    });
    status
}

/// Why this thread's last failed call failed, in UTF-8, with the remedy. It is never null, and
/// lasts until another call fails on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn throng_last_error() -> *const c_char {
    MESSAGE.try_with(|kept| kept.borrow().as_ptr()).unwrap_or(<&CStr>::default().as_ptr())
}

/// The library's version, such as `0.1.0`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_with_its_message() {
        assert_eq!(guard(|| panic!("row {}\0", 7)), Status::Internal);
        let message = MESSAGE.with_borrow(|kept| kept.to_str().unwrap().to_owned());
        assert!(message.contains("row 7"), "{message}");
    }
}
