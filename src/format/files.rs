//! Size-limited reads and atomic writes.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::{Diagnostic, SourceMap, SourcePosition, platform};
use crate::level::{Level, limits};

pub fn save_level(path: &Path, level: &Level) -> Result<(), Diagnostic> {
    let text = super::to_ron(level).map_err(|error| error.with_file(path))?;
    if text.len() as u64 > limits::MAX_FILE_BYTES {
        return Err(build_size_error().with_file(path));
    }
    write_atomic(path, text.as_bytes())
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let read_bounded = || -> io::Result<Option<Vec<u8>>> {
        let file = File::open(path)?;
        let file_length = file.metadata()?.len();
        if file_length > limits::MAX_FILE_BYTES {
            return Ok(None);
        }
        // A pipe or a device reports no length.
        let mut bytes = Vec::with_capacity(file_length as usize + 1);
        file.take(limits::MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        Ok(Some(bytes).filter(|bytes| bytes.len() as u64 <= limits::MAX_FILE_BYTES))
    };
    read_bounded()
        .map_err(|error| Diagnostic::new(format!("cannot read the file: {error}")))
        .and_then(|bytes| bytes.ok_or_else(build_size_error))
        .map_err(|error| error.with_file(path))
}

pub fn read_text(path: &Path) -> Result<String, Diagnostic> {
    let (text, is_malformed) = decode_text(&read_bytes(path)?);
    if is_malformed {
        let valid_prefix = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let error = Diagnostic::new("this is not UTF-8 text; save the file as UTF-8");
        return Err(error.with_position(SourcePosition::from_prefix(valid_prefix)).with_file(path));
    }
    Ok(text)
}

/// Returns the text, and whether any malformed bytes were replaced.
pub(super) fn decode_text(bytes: &[u8]) -> (String, bool) {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // Where every line ends in CR alone, a `//` comment would run to the end of the file.
    let text = if text.contains('\n') { text.into_owned() } else { text.replace('\r', "\n") };
    (text, is_malformed)
}

/// Whether writing to `path` would remove comments from the file that is there now. `verbatim_text`
/// is the text to be written, or `None` for a serialised level, which has no comments.
pub fn would_drop_comments(path: &Path, verbatim_text: Option<&str>) -> bool {
    path.is_file()
        && read_bytes(path).is_ok_and(|bytes| {
            let (text, _) = decode_text(&bytes);
            verbatim_text != Some(&text) && SourceMap::has_comments(&text)
        })
}

/// Replaces the file at `path` after `bytes` are completely on disk. Preserves the file's
/// permissions and follows symbolic links.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    write_atomic_with(path, |file| file.write_all(bytes))
}

/// Like [`write_atomic`], but `write_contents` streams the contents. If it fails, the old file is
/// unchanged.
pub fn write_atomic_with(
    path: &Path,
    write_contents: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<(), Diagnostic> {
    replace_file(&resolve_link_target(path), write_contents)
        .map_err(|error| describe_write_error(&error, path))
}

fn replace_file(
    path: &Path,
    write_contents: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if let Some(existing) = &existing {
        if existing.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        // A device or a pipe cannot be replaced by a rename.
        if !existing.is_file() {
            return write_contents(&mut File::create(path)?);
        }
    }
    // Created with `File`, so that a new file gets the user's default permissions.
    let mut temp_file = tempfile::Builder::new()
        .prefix(".chaselab-")
        .make_in(get_parent_directory(path), |path| File::create_new(path))?;
    if let Some(existing) = existing {
        platform::set_permissions(temp_file.as_file(), existing.permissions())?;
    }
    write_contents(temp_file.as_file_mut())?;
    platform::sync_file(temp_file.as_file())?;
    // Closed first, since some network file systems do not rename an open file.
    let mut temp_path = temp_file.into_temp_path();
    platform::retry_while_busy(|| fs::rename(&temp_path, path))?;
    temp_path.disable_cleanup(true);
    Ok(())
}

/// Returns whether `a` and `b` resolve to the same file, through symbolic or hard links. The file
/// need not exist.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    // `same_file` opens both, which would block on a named pipe.
    if a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false) {
        return true;
    }
    resolve_directory(&resolve_link_target(a)) == resolve_directory(&resolve_link_target(b))
}

/// Returns the absolute path of `file`, with symbolic links resolved in all but its last component.
pub(super) fn resolve_directory(file: &Path) -> PathBuf {
    platform::resolve_path(get_parent_directory(file)).join(file.file_name().unwrap_or_default())
}

/// Returns the extension in lower case, or an empty string.
pub fn get_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Returns the parent directory of `path`, or `.` if `path` has no directory component.
pub fn get_parent_directory(path: &Path) -> &Path {
    path.parent().filter(|directory| !directory.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Follows symbolic links, even if the target does not exist.
fn resolve_link_target(path: &Path) -> PathBuf {
    const MAX_LINKS: usize = 40;
    let follow_link = |link: &PathBuf| {
        fs::read_link(link).ok().map(|target| get_parent_directory(link).join(target))
    };
    std::iter::successors(Some(path.to_owned()), follow_link)
        .take(MAX_LINKS)
        .last()
        .unwrap_or_default()
}

pub fn describe_write_error(error: &io::Error, path: &Path) -> Diagnostic {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "its directory does not exist".into(),
        io::ErrorKind::Other => error.to_string(),
        // Only the system's own text explains an error such as a sharing violation.
        _ if error.raw_os_error().is_some() => error.to_string(),
        // `tempfile` appends the path of a temporary file that the user never sees.
        kind => kind.to_string(),
    };
    Diagnostic::new(format!("cannot write the file: {cause}")).with_file(path)
}

fn build_size_error() -> Diagnostic {
    Diagnostic::new(format!(
        "the file is larger than the limit of {} MiB",
        limits::MAX_FILE_BYTES >> 20
    ))
}
