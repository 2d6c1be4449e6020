//! File operations that need more than one `std` call on Windows or macOS.
//!
//! Each policy takes its operation as a closure, so that it is tested on every platform.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The delay before each retry, in milliseconds: 1.27 s in all.
const RETRY_DELAYS: [u64; 7] = [10, 20, 40, 80, 160, 320, 640];

/// `ERROR_ACCESS_DENIED`, `ERROR_SHARING_VIOLATION` and `ERROR_LOCK_VIOLATION`.
const WINDOWS_BUSY_CODES: &[i32] = &[5, 32, 33];
const BUSY_CODES: &[i32] = if cfg!(windows) { WINDOWS_BUSY_CODES } else { &[] };

/// Repeats `operation` for a short time while another process has its file open. On Windows, virus
/// scanners and indexers open every file that has just been written.
pub fn retry_while_busy(operation: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    retry_on_codes(BUSY_CODES, std::thread::sleep, operation)
}

fn retry_on_codes(
    busy_codes: &[i32],
    mut sleep: impl FnMut(Duration),
    mut operation: impl FnMut() -> io::Result<()>,
) -> io::Result<()> {
    let is_busy = |error: &io::Error| {
        error.kind() == io::ErrorKind::ResourceBusy
            || error.raw_os_error().is_some_and(|code| busy_codes.contains(&code))
    };
    for delay in RETRY_DELAYS {
        match operation() {
            Err(error) if is_busy(&error) => sleep(Duration::from_millis(delay)),
            result => return result,
        }
    }
    operation()
}

/// Flushes `file` to storage as far as its file system can. On macOS `File::sync_all` is
/// `F_FULLFSYNC`, which SMB shares do not support.
pub fn sync_file(file: &File) -> io::Result<()> {
    #[cfg(unix)]
    let fallback = || Ok(rustix::fs::fsync(file)?);
    #[cfg(not(unix))]
    let fallback = || file.sync_data();
    sync_with_fallback(|| file.sync_all(), fallback)
}

/// Any other error is returned as it is, because a second `fsync` can succeed after data was lost.
fn sync_with_fallback(
    full_sync: impl FnOnce() -> io::Result<()>,
    fallback: impl FnOnce() -> io::Result<()>,
) -> io::Result<()> {
    match full_sync() {
        Err(error) if is_unsupported(&error) => ignore_unsupported(fallback()),
        result => result,
    }
}

/// Sets the permissions of `file`, unless its file system has none, as FAT and some shares do not.
pub fn set_permissions(file: &File, permissions: fs::Permissions) -> io::Result<()> {
    if file.metadata()?.permissions() == permissions {
        return Ok(());
    }
    ignore_unsupported(file.set_permissions(permissions))
}

fn ignore_unsupported(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if is_unsupported(&error) => Ok(()),
        result => result,
    }
}

fn is_unsupported(error: &io::Error) -> bool {
    // On macOS `ENOTSUP` is not `EOPNOTSUPP`, and neither it nor `ENOTTY` has an `ErrorKind`.
    #[cfg(unix)]
    if let Some(rustix::io::Errno::NOTSUP | rustix::io::Errno::NOTTY) =
        rustix::io::Errno::from_io_error(error)
    {
        return true;
    }
    matches!(error.kind(), io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput)
}

/// Returns `path` as an absolute path, with symbolic links resolved if it exists.
pub fn resolve_path(path: &Path) -> PathBuf {
    let resolved = path.canonicalize().or_else(|_| std::path::absolute(path));
    strip_verbatim_prefix(resolved.unwrap_or_else(|_| path.into()))
}

/// On Windows `canonicalize` returns `\\?\C:\…`. That shares no prefix with `C:\…`, and is no path
/// to show to a user or to write into a level.
fn strip_verbatim_prefix(path: PathBuf) -> PathBuf {
    let Some(rest) = path.to_str().and_then(|text| text.strip_prefix(r"\\?\")) else {
        return path;
    };
    match rest.strip_prefix(r"UNC\") {
        Some(share) => format!(r"\\{share}").into(),
        None if rest.get(1..2) == Some(":") => rest.into(),
        None => path,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the result, the number of attempts and the total delay.
    fn retry_on_windows(code: i32, failure_count: usize) -> (io::Result<()>, usize, Duration) {
        let mut attempt_count = 0;
        let mut total_delay = Duration::ZERO;
        let operation = || {
            attempt_count += 1;
            if attempt_count > failure_count {
                return Ok(());
            }
            Err(io::Error::from_raw_os_error(code))
        };
        let result = retry_on_codes(WINDOWS_BUSY_CODES, |delay| total_delay += delay, operation);
        (result, attempt_count, total_delay)
    }

    #[test]
    fn retry_succeeds_once_the_file_is_released() {
        for code in [5, 32, 33] {
            let (result, attempt_count, _) = retry_on_windows(code, 3);
            assert!(result.is_ok());
            assert_eq!(attempt_count, 4);
        }
    }

    #[test]
    fn retry_returns_the_error_of_a_file_that_stays_open() {
        let (result, _, total_delay) = retry_on_windows(32, usize::MAX);
        assert_eq!(result.unwrap_err().raw_os_error(), Some(32));
        assert!((0.5..2.0).contains(&total_delay.as_secs_f64()));
    }

    #[test]
    fn retry_returns_other_errors_at_once() {
        let (result, attempt_count, _) = retry_on_windows(2, 1);
        assert!(result.is_err());
        assert_eq!(attempt_count, 1);
    }

    #[cfg(unix)]
    #[test]
    fn sync_falls_back_only_where_the_full_sync_is_unsupported() {
        use rustix::io::Errno;
        let fail_with = |errno: Errno| move || Err(io::Error::from(errno));
        for errno in [Errno::NOTSUP, Errno::NOTTY, Errno::INVAL] {
            assert!(sync_with_fallback(fail_with(errno), || Ok(())).is_ok());
            assert!(sync_with_fallback(fail_with(errno), fail_with(errno)).is_ok());
            assert!(sync_with_fallback(fail_with(errno), fail_with(Errno::IO)).is_err());
        }
        for errno in [Errno::IO, Errno::NOSPC] {
            assert!(sync_with_fallback(fail_with(errno), || Ok(())).is_err());
        }
    }

    #[test]
    fn verbatim_prefix_is_stripped_from_drives_and_shares() {
        for (path, expected) in [
            (r"\\?\C:\levels\a.png", r"C:\levels\a.png"),
            (r"\\?\UNC\school\class\a.png", r"\\school\class\a.png"),
            (r"\\?\Volume{1}\a.png", r"\\?\Volume{1}\a.png"),
            ("/levels/a.png", "/levels/a.png"),
        ] {
            assert_eq!(strip_verbatim_prefix(path.into()).to_str(), Some(expected));
        }
    }
}
